import {
  type Json,
  type JsonObject,
  messageOf,
  numberAt,
  objectsAt,
  stringAt,
  TercetError,
  withoutFinalSlashes,
} from "../../model/index.ts";
import { type Fields, fullNameOf, type Letter } from "../../notify/index.ts";
import { withGitToken } from "../../source/index.ts";
import { type Request, Undelivered } from "../http.ts";
import { cut, partOf, type Send, type Tools } from "../service.ts";

const PAGE = 100;
const MOST_PAGES = 20;

/** One commit of one repository, and the message about it. */
interface Subject {
  readonly call: (path: string, request?: Omit<Request, "url">) => Promise<Json | undefined>;
  readonly sha: string;
  readonly description: string;
}

async function listed({ call }: Subject, path: string, query: Record<string, string> = {}): Promise<JsonObject[]> {
  const items: JsonObject[] = [];
  for (let page = 1; page <= MOST_PAGES && items.length === (page - 1) * PAGE; page++) {
    const search = new URLSearchParams({ ...query, per_page: String(PAGE), page: String(page) });
    items.push(...objectsAt(await call(`${path}?${String(search)}`, { method: "GET" })));
  }
  return items;
}

const PARTS: Readonly<Record<string, (part: Fields, subject: Subject) => Promise<unknown>>> = {
  // 422 means that the commit has as many statuses as it may.
  status: (part, { call, sha, description }) =>
    call(`statuses/${encodeURIComponent(sha)}`, {
      json: { state: part.text("state"), context: part.text("label"), target_url: part.text("targetURL"), description },
      accepts: [422],
    }),

  async deployment(part, subject) {
    const { call, sha, description } = subject;
    const environment = part.text("environment");
    const json = {
      ref: part.text("reference") || sha,
      environment,
      required_contexts: part.value("requiredContexts"),
      auto_merge: part.value("autoMerge"),
      transient_environment: part.value("transientEnvironment"),
    };
    const [found] = await listed(subject, "deployments", { ref: sha, environment });
    const id = numberAt(found ?? (await call("deployments", { json })), "id");
    if (id === undefined) throw new TercetError("It made no deployment.", { fix: "Set autoMerge to false." });
    const links = { log_url: part.text("logURL"), environment_url: part.text("environmentURL") };
    await call(`deployments/${id}/statuses`, {
      json: { state: part.text("state"), description, environment, ...links },
    });
  },

  async pullRequestComment(part, subject) {
    const tag = part.optional("commentTag") && `<!-- argocd-notifications ${part.text("commentTag")} -->`;
    const json = { body: [cut(part.text("content"), 65_000), tag].filter(Boolean).join("\n") };
    for (const pull of await listed(subject, `commits/${encodeURIComponent(subject.sha)}/pulls`)) {
      const path = `issues/${numberAt(pull, "number")}/comments`;
      const earlier = tag && (await listed(subject, path)).find((each) => stringAt(each, "body")?.includes(tag));
      await (earlier
        ? subject.call(`issues/comments/${numberAt(earlier, "id")}`, { method: "PATCH", json })
        : subject.call(path, { json }));
    }
  },

  checkRun(part, { call, sha }) {
    const given = ["name", "details_url", "conclusion", "started_at", "completed_at"].map((name) => [
      name,
      part.optional(name),
    ]);
    const status = part.optional("status") ?? (part.optional("conclusion") && "completed");
    const json = {
      ...Object.fromEntries(given),
      head_sha: sha,
      external_id: "argocd-notifications",
      status,
      output: part.value("output"),
    };
    return call("check-runs", { json });
  },

  repositoryDispatch: (part, { call }) =>
    call("dispatches", { json: { event_type: part.text("event_type"), client_payload: part.json("client_payload") } }),
};

function apiOf({ settings }: Letter): string {
  const base = withoutFinalSlashes(settings.text("enterpriseBaseURL").trim()) || "https://api.github.com";
  return /\/\/api\.|\/api\/v3$/.test(base) ? base : `${base}/api/v3`;
}

async function tokenFor(letter: Letter, repository: string, { accessTo }: Tools): Promise<string | undefined> {
  const { settings } = letter;
  const baseUrl = apiOf(letter);
  const [id, installationId] = [settings.text("appID").trim(), settings.optional("installationID")?.trim()];
  const githubApp = { id, installationId, privateKey: settings.text("privateKey"), baseUrl };
  try {
    return (await withGitToken(`${new URL(baseUrl).origin}/${repository}`, { ...accessTo(baseUrl), githubApp }))
      .password;
  } catch (error) {
    throw new Undelivered(`It gave no token: ${messageOf(error)}`);
  }
}

export const github: Send = async (letter, tools) => {
  const part = partOf(letter);
  const [repository, sha] = [fullNameOf(part.text("repoURLPath")), part.text("revisionPath").trim()];
  if (!repository.includes("/") || !/\w/.test(sha))
    throw new TercetError("The message is about no repository and revision.");
  const wanted = Object.entries(PARTS).filter(([name]) => !part.at(name).isEmpty);
  if (wanted.length === 0)
    throw new TercetError(`The template has none of ${Object.keys(PARTS).join(", ")} under github.`);
  const bearer = await tokenFor(letter, repository, tools);
  const call: Subject["call"] = async (path, request) =>
    (await tools.request({ ...request, url: `${apiOf(letter)}/repos/${repository}/${path}`, bearer })).json;
  for (const [name, send] of wanted) await send(part.at(name), { call, sha, description: cut(letter.message, 140) });
};
