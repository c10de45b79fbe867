import { type Caller, unrestricted } from "../../access/index.ts";
import type { Why } from "../../api/index.ts";
import { type Application, type JsonObject, sourcesOf, TercetError } from "../../model/index.ts";
import type { Informant } from "../../notify/index.ts";
import { sleep, WOKEN } from "../../platform/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { explain } from "../../why/index.ts";
import { factsOf } from "../applications/facts.ts";
import { askSource, commitOf } from "../applications/revisions.ts";
import type { Backend } from "../backend.ts";
import { CallerAccess, projectOf } from "../caller-access.ts";
import { perVersion, shownApplication, withoutCredentials } from "../redact.ts";
import { RepositoryContentsApi } from "../repositories/contents.ts";

/** The news is often that Git or a cluster does not answer, and must not wait for them. */
const PATIENCE_MS = 10_000;

async function inTime<T>(work: Promise<T>): Promise<T> {
  const done = new AbortController();
  const late = sleep(PATIENCE_MS, done.signal).then(() =>
    Promise.reject(new TercetError("Git did not answer in time.")),
  );
  return Promise.race([work, late]).finally(() => done.abort(WOKEN));
}

/** Whoever reads a channel may have no right to logs, which can hold anything. */
const READER: Caller = { ...unrestricted(""), may: (resource, action) => action === "get" && resource !== "logs" };

/** With several sources, the one that is at this revision, or else the first in Git. */
function sourceIndexOf({ spec, status }: Application, revision: string): number {
  const places = [status?.operationState?.syncResult, status?.sync].map(
    (each) => revisionsOf(each)?.indexOf(revision) ?? -1,
  );
  return [...places, sourcesOf(spec).findIndex(({ chart }) => !chart)].find((index) => index >= 0) ?? 0;
}

/** What notifications may tell of an application. */
export function informantOf(backend: Backend): Informant {
  const access = new CallerAccess(backend, READER);
  const shown = (application: Application): Application =>
    shownApplication(application, { update: false, logs: false });
  return {
    shown,
    why: perVersion(async (application): Promise<Why> => {
      const facts = await inTime(factsOf(access, application)).catch(() => ({
        application: shown(application),
        homeNamespace: backend.namespace,
      }));
      return withoutCredentials(explain(facts));
    }),
    commit: (application, revision) =>
      inTime(askSource(access, application, { revision, sourceIndex: sourceIndexOf(application, revision) }, commitOf)),
    async details(application) {
      const [source] = sourcesOf(application.spec);
      const purpose = {
        appName: `${application.metadata.namespace}/${application.metadata.name}`,
        appProject: projectOf(application),
      };
      if (!source) throw new TercetError("The Application has no source.");
      return (await new RepositoryContentsApi(access).details(source.repoURL, source, purpose)) as JsonObject;
    },
  };
}
