import {
  changesFor,
  decideDeletion,
  type GeneratedApplication,
  isOwnedBy,
  type SetChanges,
  wantedFor,
  withoutDisabledAutomation,
} from "../../appset/index.ts";
import type { SetGeneration } from "../../engine/index.ts";
import { APPLICATIONS, type Home, placementFault } from "../../home/index.ts";
import type { Application, ApplicationSet } from "../../model/index.ts";
import { mapInSlices, timeSlices } from "../../platform/index.ts";
import { dutiesOf } from "../../policy/index.ts";
import type { SetServices } from "./services.ts";

interface Update {
  readonly live: Application;
  readonly generated: GeneratedApplication;
  readonly wanted: Application;
}

/** What one pass has to write. */
export interface SetPlan extends Pick<SetChanges, "create" | "remove" | "recalled" | "refused" | "owned"> {
  readonly update: readonly Update[];
  /** The updates that wait for the end of a freeze. */
  readonly postponed: readonly Update[];
  readonly question?: string;
}

const applicationsBeside = ({ applications }: SetServices, set: ApplicationSet): Application[] =>
  applications.all().filter(({ metadata }) => metadata.namespace === set.metadata.namespace);

export const applicationsOf = (services: SetServices, set: ApplicationSet): Application[] =>
  applicationsBeside(services, set).filter((each) => isOwnedBy(set, each));

/** The generated Applications in a form that keeps its meaning under the cluster's CRD. */
async function storable(
  { local }: SetServices,
  { applications }: SetGeneration,
): Promise<SetGeneration["applications"]> {
  if (applications.every(({ application }) => application.spec.syncPolicy?.automated?.enabled !== false))
    return applications;
  let schema = await local.schemaOf(APPLICATIONS);
  for (const key of ["spec", "syncPolicy", "automated"]) schema = schema?.properties?.get(key);
  if (!schema || schema.values || schema.properties?.has("enabled")) return applications;
  return applications.map((each) => ({ ...each, application: withoutDisabledAutomation(each.application) }));
}

export async function planFor(
  services: SetServices,
  home: Home,
  set: ApplicationSet,
  generation: SetGeneration,
): Promise<SetPlan> {
  const generated = await storable(services, generation);
  const faults = new Map<Application, string | undefined>();
  await mapInSlices(generated, ({ application }) =>
    faults.set(application, placementFault(home, application, services.local.server)),
  );
  const pause = timeSlices();
  const live = applicationsBeside(services, set);
  const changes = changesFor({ set, settings: home.settings, generated, live, faultOf: (each) => faults.get(each) });
  const [update, postponed] = [[] as Update[], [] as Update[]];
  const frozen = new Set(changes.frozen);
  for (const each of [...changes.keep, ...frozen]) {
    await pause();
    const wanted = await wantedFor(services.scripts, home.settings, set, each.generated.application, each.live);
    if (wanted !== each.live) (frozen.has(each) ? postponed : update).push({ ...each, wanted });
  }
  const recalled = changes.recalled.filter((each) => dutiesOf(each));
  return { ...changes, update, postponed, recalled, ...decideDeletion(set, changes) };
}
