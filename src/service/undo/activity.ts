import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { type ActivityList, type AllActivity, type ApplicationRef, RequestRefused } from "../../api/index.ts";
import { admitSources, findProject, requireProject } from "../../home/index.ts";
import {
  type ActivityEntry,
  activityOf,
  type Application,
  entryOf,
  keyId,
  keyOf,
  readActivity,
  sourcesOf,
  timestamp,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { type CallerAccess, projectOf } from "../caller-access.ts";
import { lookupFor } from "../home.ts";
import { withoutCredentials } from "../redact.ts";
import { type Saved, savedOf } from "./saved.ts";

const AUTHORS = { waitMs: 5000, parallel: 4 };
const PAGE = { usual: 100, most: 1000 };

const newestFirst = (a: ActivityEntry, b: ActivityEntry): number => b.at.localeCompare(a.at);

/** The log, and the syncs of the history that it lacks: those of Argo CD, and of an earlier Tercet. */
function entriesOf(application: Application): ActivityEntry[] {
  const logged = activityOf(application);
  const others = (application.status?.history ?? []).flatMap((entry) => {
    const { deployedAt: at, deployStartedAt: startedAt = at, initiatedBy: by } = entry;
    if (logged.some((each) => each.startedAt && each.startedAt <= startedAt && at <= each.at)) return [];
    const who = { user: by?.username, automated: by?.automated };
    return entryOf({ at, startedAt, kind: "sync", phase: "Succeeded", ...who, revisions: revisionsOf(entry) });
  });
  return [...logged, ...others.reverse()].sort(newestFirst);
}

/** The copies of a deletion keep the log as it was then. */
function entriesLeftBy({ bundles }: Saved): ActivityEntry[] {
  const last = bundles.filter(
    ({ origin, cause }) => origin.uid === bundles[0]?.origin.uid && cause === bundles[0]?.cause,
  );
  const keys = last.flatMap(({ copies }) => copies.map(({ object }) => keyOf(object)));
  const deleted = [...new Map(keys.map((key) => [keyId(key), key])).values()];
  if (!last[0]) return [];
  const { at, cause, activity } = last[0];
  const logged = readActivity(activity);
  const asked = logged.findLast(({ kind }) => kind === "delete");
  const earlier = logged.filter(({ kind }) => kind !== "delete");
  const kind = cause === "cascade" ? "delete" : "sync";
  return [entryOf({ at: timestamp(Date.parse(at)), kind, user: asked?.user, deleted }), ...earlier];
}

interface Placed {
  readonly application: Application;
  readonly entry: ActivityEntry;
}

/** Git is asked only now, so that a sync pays nothing for it. What it cannot tell in time is left out. */
async function authorsOf({ backend }: CallerAccess, placed: readonly Placed[]): Promise<(string | undefined)[]> {
  const authors: (string | undefined)[] = [];
  if (!placed.some(({ entry }) => entry.revisions)) return authors;
  const [home, limit, done] = [await backend.home(), pLimit(AUTHORS.parallel), new AbortController()];
  const asked = new Map<string, Promise<string | undefined>>();
  await backend.withSources(async (sources) => {
    const authorOf = ({ application, entry }: Placed): Promise<string | undefined> | undefined => {
      const project = projectOf(application);
      const index = entry.revisions?.findIndex((each) => /^[\da-f]{40,64}$/.test(each)) ?? -1;
      const [source, revision] = [sourcesOf(application.spec)[index], entry.revisions?.[index]];
      if (!source || !revision) return undefined;
      const ask = async (): Promise<string> => {
        admitSources(backend.shared ? requireProject(home, project) : findProject(home, project), [source]);
        return (await sources.commit(lookupFor(home, project, 0), source, revision)).author;
      };
      const id = `${project} ${source.repoURL} ${revision}`;
      if (!asked.has(id))
        asked.set(
          id,
          limit(ask).catch(() => undefined),
        );
      return asked.get(id);
    };
    const all = placed.map(async (each, at) => void (authors[at] = await authorOf(each)));
    await Promise.race([Promise.all(all), sleep(AUTHORS.waitMs, done.signal)]);
    done.abort();
    limit.clearQueue();
  });
  return authors;
}

/** Also of an Application that is gone, for as long as the copies of its objects last. */
export async function activity(access: CallerAccess, ref: ApplicationRef): Promise<ActivityList> {
  const application = await access.find(ref).catch((error: unknown) => {
    if (!(error instanceof RequestRefused)) throw error;
  });
  if (!application) return { items: withoutCredentials(entriesLeftBy(await savedOf(access, ref))) };
  const entries = entriesOf(application);
  const authors = await authorsOf(
    access,
    entries.map((entry) => ({ application, entry })),
  );
  return { items: withoutCredentials(entries.map((entry, at) => ({ ...entry, author: authors[at] }))) };
}

export interface ActivityQuery {
  readonly projects?: readonly string[];
  readonly limit?: number;
}

/** The latest entries of all applications that the caller may see. */
export async function allActivity(access: CallerAccess, query: ActivityQuery): Promise<AllActivity> {
  const { projects = [], limit = PAGE.usual } = query;
  const most = Math.min(limit, PAGE.most);
  const latest = (some: Placed[]): Placed[] => some.sort((a, b) => newestFirst(a.entry, b.entry)).slice(0, most);
  let placed: Placed[] = [];
  for (const application of await access.applications()) {
    if (projects.length > 0 && !projects.includes(projectOf(application))) continue;
    placed.push(...entriesOf(application).map((entry) => ({ application, entry })));
    if (placed.length < 4 * PAGE.most) continue;
    placed = latest(placed);
    // Unpacking thousands of logs must not hold up the controller.
    await setImmediate();
  }
  placed = latest(placed);
  const authors = await authorsOf(access, placed);
  const items = placed.map(({ application, entry }, at) => ({
    application: application.metadata.name,
    appNamespace: application.metadata.namespace ?? "",
    project: projectOf(application),
    ...entry,
    author: authors[at],
  }));
  return { items: withoutCredentials(items) };
}
