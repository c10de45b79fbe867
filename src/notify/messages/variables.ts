// What conditions and templates can read.
import { randomBytes } from "node:crypto";
import type { RevisionMetadata } from "../../api/index.ts";
import {
  type Application,
  displayUrl,
  type JsonObject,
  objectsAt,
  setting,
  shortRevisions,
  sourcesOf,
  stringAt,
  valueAt,
  withoutFinalSlashes,
  withoutStop,
} from "../../model/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import {
  defineFunction,
  defineLookup,
  type Dict,
  lower,
  queryEscape,
  type RenderOptions,
  replaceAll,
  Struct,
  stringMap,
  Time,
  timeHelpers,
  upper,
  type Value,
  withIntegers,
} from "../../template/index.ts";
import { asHttps, fullNameOf } from "../repository-url.ts";
import type { NotificationSettings } from "../settings.ts";
import type { Occasion } from "../verdict.ts";

export const evaluationOf = ({ now, home }: Occasion): RenderOptions => ({
  now: () => now,
  random: randomBytes,
  limits: home.limits,
});

const commitStruct = ({ message, author, date, tags = [] }: RevisionMetadata): Value =>
  new Struct("shared.CommitMetadata", {
    Message: message,
    Author: author,
    Date: Time.fromMilliseconds(Date.parse(date)),
    Tags: [...tags],
  });

function detailsStruct(details: JsonObject, overrides: readonly JsonObject[]): Value {
  const [parameters, files] = [objectsAt(details, "helm", "parameters"), objectsAt(details, "helm", "fileParameters")];
  const finder = (entries: readonly JsonObject[], field: string): Value =>
    defineFunction(
      "string",
      (name) =>
        stringAt(
          entries.find((each) => each.name === name),
          field,
        ) ?? "",
    );
  const listed = (entries: readonly JsonObject[]): Value =>
    entries.map(({ name, value }) => new Struct("v1alpha1.HelmParameter", { Name: name ?? "", Value: value ?? "" }));
  const helm = new Struct("*shared.CustomHelmAppSpec", {
    HelmAppSpec: new Struct("apiclient.HelmAppSpec", {
      Name: stringAt(details, "helm", "name") ?? "",
      ValueFiles: valueAt(details, "helm", "valueFiles") ?? [],
      Values: stringAt(details, "helm", "values") ?? "",
      Parameters: listed(parameters),
    }),
    HelmParameterOverrides: listed(overrides),
    GetParameterValueByName: finder([...overrides, ...parameters], "value"),
    GetFileParameterPathByName: finder(files, "path"),
  });
  const images = valueAt(details, "kustomize", "images") ?? [];
  return new Struct("shared.AppDetail", {
    Type: details.type,
    Helm: details.helm ? helm : null,
    Kustomize: details.kustomize ? new Struct("*apiclient.KustomizeAppSpec", { Images: images }) : null,
    Directory: details.directory ? new Struct("*apiclient.DirectoryAppSpec", {}) : null,
  });
}

function repoHelpers({ application, informant }: Occasion): Dict {
  const overrides = (): JsonObject[] =>
    objectsAt(sourcesOf(informant.shown(application).spec)[0], "helm", "parameters");
  return {
    RepoURLToHTTPS: defineFunction("string", asHttps),
    FullNameByRepoURL: defineFunction("string", fullNameOf),
    QueryEscape: defineFunction("string", queryEscape),
    GetCommitMetadata: defineLookup(1, async (sha = "") => commitStruct(await informant.commit(application, sha))),
    GetAppDetails: defineLookup(0, async () => detailsStruct(await informant.details(application), overrides())),
  };
}

/** Argo CD's variables. `app` is given apart, since a message gets a masked one. */
export function variablesOf(settings: NotificationSettings, occasion: Occasion, app: Application): Dict {
  const isSelfService = setting(occasion.home.data, "notificationscontroller.selfservice.enabled");
  const secrets = Object.entries(settings.secrets).map(([key, value = ""]) => [key, Buffer.from(value)] as const);
  return {
    app: withIntegers(app as unknown as Value),
    appProject: withIntegers((occasion.project ?? {}) as Value),
    context: stringMap({ ...settings.context }),
    ...(!isSelfService && { secrets: Object.fromEntries(secrets) }),
    time: timeHelpers(),
    strings: {
      ReplaceAll: defineFunction("string string string", replaceAll),
      ToUpper: defineFunction("string", upper),
      ToLower: defineFunction("string", lower),
    },
    repo: repoHelpers(occasion),
  };
}

/** The Application's page, if the server's address is known. */
export function linkOf(context: NotificationSettings["context"], { application, home }: Occasion): string {
  const base = withoutFinalSlashes(displayUrl(context.argocdUrl || setting(home.data, "url")));
  return base && `${base}/applications/${application.metadata.namespace}/${application.metadata.name}`;
}

const LONGEST_DETAIL = 600;

export async function whyOf({ application, informant }: Occasion): Promise<Value> {
  const why = await informant.why(application);
  const summary = withoutStop(why.summary);
  const repeats = (text: string): boolean =>
    text.includes(summary) || summary.includes(withoutStop(text).replace(/^.*?: /, ""));
  const last = why.steps.findLast(({ kind, text }) => kind !== "commit" && !repeats(text) && !text.startsWith("Also:"));
  return withIntegers({ ...why, detail: last?.text.slice(0, LONGEST_DETAIL) ?? "" } as unknown as Value);
}

/** The revision of the last sync, with its subject and author where Git answers. */
export async function commitOf({ application, informant }: Occasion): Promise<Value> {
  const { operationState, sync } = application.status ?? {};
  const revisions = revisionsOf(operationState?.syncResult) ?? revisionsOf(sync);
  if (!revisions) return null;
  const sha = revisions.find((each) => /^[\da-f]{40,64}$/.test(each));
  const commit = sha ? await informant.commit(application, sha).catch(() => undefined) : undefined;
  const subject = commit?.message.split("\n")[0]?.slice(0, LONGEST_DETAIL) ?? "";
  return { revision: shortRevisions(revisions), subject, author: commit?.author.replace(/ <.*/, "") ?? "" };
}
