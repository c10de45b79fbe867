import type { RevisionMetadata, Why } from "../api/index.ts";
import type { Application, AppProject, JsonObject, Settings } from "../model/index.ts";
import type { SentRecord } from "./record.ts";
import type { Subscription } from "./subscriptions.ts";

/** Answers what takes Git or a cluster to know. Whatever it gives is masked. */
export interface Informant {
  /** As someone sees it who may read neither secret values nor logs. */
  shown(application: Application): Application;
  /** It does not fail: the status alone gives an answer. */
  why(application: Application): Promise<Why>;
  commit(application: Application, revision: string): Promise<RevisionMetadata>;
  /** Of the first source, as `/api/v1/repositories/:url/appdetails` gives them. */
  details(application: Application): Promise<JsonObject>;
}

/** One Application at one moment, and what is needed to tell of it. */
export interface Occasion {
  readonly application: Application;
  readonly project: AppProject | undefined;
  readonly homeNamespace: string;
  /** argocd-cm and its like. */
  readonly home: Settings;
  readonly informant: Informant;
  readonly now: number;
}

export function occasionOf(
  application: Application,
  home: { readonly namespace: string; readonly settings: Settings; readonly projects: readonly AppProject[] },
  informant: Informant,
  now: number,
): Occasion {
  const project = home.projects.find(({ metadata }) => metadata.name === (application.spec?.project || "default"));
  return { application, project, homeNamespace: home.namespace, home: home.settings, informant, now };
}

export interface CommitStatus {
  readonly host: "github" | "gitlab" | "gitea";
  readonly api: string;
  /** The repository's HTTP address, by which its credentials are found. */
  readonly url: string;
  /** As the Application names it. */
  readonly repoURL: string;
  /** `OWNER/NAME`. */
  readonly path: string;
  readonly sha: string;
  readonly state: "pending" | "success" | "failure" | "replaced";
}

/** What one condition means for one subscription. */
export interface Verdict extends Subscription {
  /** Of self-service settings. */
  readonly namespace?: string;
  /** `old` holds, but began too long ago to be news. */
  readonly state: "due" | "told" | "old" | "false";
  readonly key: string;
  /** The keys that the record gains once it is told. */
  readonly adds: readonly string[];
  /** Those that it loses: at once, or where a message is due, with its delivery. */
  readonly drops: readonly string[];
  readonly templates: readonly string[];
  readonly commitStatus?: CommitStatus;
  /** Why the condition does not hold. */
  readonly explain?: () => Promise<string>;
}

export interface NotificationDecision {
  readonly verdicts: readonly Verdict[];
  readonly faults: readonly string[];
}

const FRESH_MS = 10 * 60_000;
const CATCH_UP_MS = 24 * 3_600_000;

/**
 * Whether a state that began then is worth a message, so that a new subscription or an upgrade does not tell of every
 * Application at once. Someone who has been told of earlier things also hears of what happened while Tercet was down.
 */
export function isNews(
  since: string | undefined,
  { service, recipient }: Subscription,
  record: SentRecord,
  now: number,
): boolean {
  const began = Date.parse(since ?? "");
  if (Number.isNaN(began) || now - began <= FRESH_MS) return true;
  const told = [...record].flatMap(([key, at]) => (key.endsWith(`:${service}:${recipient}`) ? at * 1000 : []));
  return now - began <= CATCH_UP_MS && told.length > 0 && Math.max(...told) < began;
}
