import {
  changesFor,
  decideDeletion,
  type GeneratedApplication,
  ignoreRulesFor,
  isOwnedBy,
  type SetChanges,
  updated,
  withIgnored,
} from "../../appset/index.ts";
import type { SetGeneration } from "../../engine/index.ts";
import { type Home, requireProject, resolveDestination } from "../../home/index.ts";
import { type Application, type ApplicationSet, type Json, messageOf } from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";
import type { SetServices } from "./services.ts";

export interface Update {
  readonly live: Application;
  readonly generated: GeneratedApplication;
  readonly wanted: Application;
}

/** What one pass has to write. */
export interface SetPlan extends Pick<SetChanges, "create" | "remove" | "refused" | "owned"> {
  readonly update: readonly Update[];
  readonly question?: string;
}

export const applicationsBeside = ({ applications }: SetServices, set: ApplicationSet): Application[] =>
  applications.all().filter(({ metadata }) => metadata.namespace === set.metadata.namespace);

export const applicationsOf = (services: SetServices, set: ApplicationSet): Application[] =>
  applicationsBeside(services, set).filter((each) => isOwnedBy(set, each));

/** The live Application as the set wants it, which is the same object if nothing is to be written. */
export async function wantedFor(
  { scripts }: SetServices,
  { settings }: Home,
  set: ApplicationSet,
  generated: Application,
  live: Application,
): Promise<Application> {
  const whole = updated(set, settings, generated, live);
  const { paths, expressions } = ignoreRulesFor(set, live.metadata.name);
  if (whole === live || paths.length + expressions.length === 0) return whole;
  const both = [generated, { ...live, status: undefined }] as unknown as Json[];
  const found = await Promise.all(expressions.map((each) => scripts.jqPaths(each, both, settings.limits)));
  const ignored = {
    generated: [...paths, ...found.flatMap(([inGenerated = []]) => inGenerated)],
    live: [...paths, ...found.flatMap(([, inLive = []]) => inLive)],
  };
  return updated(set, settings, withIgnored(generated, live, ignored), live);
}

export async function planFor(
  services: SetServices,
  home: Home,
  set: ApplicationSet,
  { applications: generated }: SetGeneration,
): Promise<SetPlan> {
  const faultOf = ({ spec }: Application): string | undefined => {
    try {
      requireProject(home, spec.project);
      resolveDestination(home, spec.destination, services.local.server);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  const live = applicationsBeside(services, set);
  const changes = changesFor({ set, settings: home.settings, generated, live, faultOf });
  const [update, pause] = [[] as Update[], timeSlices()];
  for (const each of changes.keep) {
    await pause();
    const wanted = await wantedFor(services, home, set, each.generated.application, each.live);
    if (wanted !== each.live) update.push({ ...each, wanted });
  }
  return { ...changes, update, ...decideDeletion(set, changes) };
}
