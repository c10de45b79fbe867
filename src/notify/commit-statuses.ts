// The status of each synced commit, on the hosts that tercet.commitStatus names.
import {
  type Application,
  attempt,
  setting,
  sourcesOf,
  wasEndedByFreeze,
  withoutFinalSlashes,
} from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { syncIn } from "./built-in/triggers.ts";
import { keysOf, recordKey, type SentRecord } from "./record.ts";
import { asHttps, segmentsOf } from "./repository-url.ts";
import { type CommitStatus, isNews, type NotificationDecision, type Occasion, type Verdict } from "./verdict.ts";

/** Its name as a trigger and as a service. */
export const COMMIT_STATUS = "commit-status";

const HOSTS = {
  github: { home: "https://github.com", api: "/api/v3" },
  gitlab: { home: "https://gitlab.com", api: "/api/v4" },
  gitea: { home: "https://gitea.com", api: "/api/v1" },
};
const STATES = ["pending", "success", "failure", "replaced"] as const;

interface Host {
  readonly kind: CommitStatus["host"];
  readonly url: URL;
}

export function commitStatusHosts(home: Occasion["home"]): { hosts: Host[]; faults: string[] } {
  const entries = setting(home.data, "tercet.commitStatus").flatMap((entry) => entry.split(/\s+/).filter(Boolean));
  const hosts = entries.flatMap((entry) => {
    const [, name, address] = /^(github|gitlab|gitea)(?:=(https?:\/\/[^@]+))?$/.exec(entry) ?? [];
    const kind = name as Host["kind"] | undefined;
    const url = kind && attempt(() => new URL(address ?? HOSTS[kind].home));
    return kind && url ? { kind, url } : [];
  });
  const fault = `argocd-cm: tercet.commitStatus has an entry that cannot be read. Write github, gitlab or gitea, and for a server of your own gitea=https://git.example.com.`;
  return { hosts, faults: hosts.length < entries.length ? [fault] : [] };
}

/** A repository that is fetched over SSH is known by its host's name. Any other must lie under the host's very address. */
function placeOn({ kind, url: base }: Host, repoURL: string): Omit<CommitStatus, "sha" | "state"> | undefined {
  const isHttp = /^https?:/i.test(repoURL);
  const url = attempt(() => new URL(isHttp ? repoURL : asHttps(repoURL)));
  const root = withoutFinalSlashes(base.pathname);
  const isThere = isHttp
    ? url?.origin === base.origin && url.pathname.startsWith(`${root}/`)
    : url?.hostname === base.hostname;
  if (!isThere) return undefined;
  const path = segmentsOf(repoURL)
    .slice(isHttp ? root.split("/").length - 1 : 0)
    .join("/");
  const api = base.origin === HOSTS.github.home ? "https://api.github.com" : base.origin + root + HOSTS[kind].api;
  return { host: kind, api, repoURL, path, url: isHttp ? repoURL : `${base.origin}${root}/${path}.git` };
}

function fateOf(application: Application): CommitStatus["state"] {
  const health = application.status?.health?.status;
  // A freeze only puts the commit off.
  if (syncIn(application, "Failed", "Error")) return wasEndedByFreeze(application) ? "pending" : "failure";
  if (!syncIn(application, "Succeeded")) return "pending";
  return health === "Healthy" ? "success" : health === "Degraded" ? "failure" : "pending";
}

export function commitStatusVerdicts(record: SentRecord, { application, home, now }: Occasion): NotificationDecision {
  const { hosts, faults } = commitStatusHosts(home);
  const last = syncIn(application, "Running", "Succeeded", "Failed", "Error");
  if (!last?.syncResult || application.metadata.deletionTimestamp) return { verdicts: [], faults };
  const revisions = revisionsOf(last.syncResult) ?? [];
  const verdicts = new Map<string, Verdict>();
  for (const [index, { repoURL, chart }] of sourcesOf(last.syncResult).entries()) {
    const sha = revisions[index] ?? "";
    const [place] = hosts.flatMap((host) => placeOn(host, repoURL) ?? []);
    if (!place || chart || !/^[\da-f]{40,64}$/.test(sha)) continue;
    const subscription = {
      trigger: COMMIT_STATUS,
      service: COMMIT_STATUS,
      recipient: `${new URL(place.url).host}/${place.path}`,
    };
    const keyFor = (commit: string, state: string): string =>
      recordKey({ ...subscription, oncePer: `${commit}.${state}`, hash: "tercet" });
    const add = (
      commit: string,
      state: CommitStatus["state"],
      verdict: Verdict["state"],
      stale: string[] = [],
    ): void => {
      const key = keyFor(commit, state);
      const drops = [...STATES.map((each) => keyFor(commit, each)).filter((each) => each !== key), ...stale];
      const commitStatus = { ...place, sha: commit, state };
      verdicts.set(key, { ...subscription, state: verdict, key, adds: [key], drops, templates: [], commitStatus });
    };
    const found = keysOf(record, subscription).map(({ key, oncePer }) => ({
      key,
      commit: oncePer.split(".")[0] ?? "",
    }));
    const earlier = found.filter(({ commit }) => !revisions.includes(commit));
    const isOpen = ({ key, commit }: (typeof found)[number]): boolean => key === keyFor(commit, "pending");
    for (const { commit } of earlier.filter(isOpen)) add(commit, "replaced", "due");

    // A commit that has worked does not turn pending again with each scaling or heal.
    const fate = fateOf(application);
    const state = fate === "pending" && record.has(keyFor(sha, "success")) ? "success" : fate;
    const isDue = found.length > 0 || isNews(last.finishedAt ?? last.startedAt, subscription, record, now);
    const verdict = record.has(keyFor(sha, state)) ? "told" : isDue ? "due" : "old";
    add(
      sha,
      state,
      verdict,
      earlier.filter((each) => !isOpen(each)).map(({ key }) => key),
    );
  }
  return { verdicts: [...verdicts.values()], faults };
}
