import {
  instanceName,
  isObject,
  type Json,
  type JsonObject,
  messageOf,
  sourcesOf,
  TercetError,
} from "../../model/index.ts";
import { isRollback } from "../../policy/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { type Dict, renderTemplate, stringMap, withLookups } from "../../template/index.ts";
import { COMMIT_STATUS } from "../commit-statuses.ts";
import { Fields } from "../fields.ts";
import { asHttps } from "../repository-url.ts";
import { SERVICE_TYPES, type ServiceType } from "../service-types.ts";
import { entryIn, type NotificationSettings, type Service } from "../settings.ts";
import type { CommitStatus, Occasion, Verdict } from "../verdict.ts";
import { escapeFor, type Markup, printer } from "./markup.ts";
import type { MessageTemplate } from "./template.ts";
import { commitOf, evaluationOf, linkOf, variablesOf, whyOf } from "./variables.ts";

/** A message that is ready for its service. */
export interface Letter extends Service {
  readonly service: string;
  readonly recipient: string;
  readonly message: string;
  /** What the templates have for this type of service. */
  readonly part: Fields;
}

export interface StatusLetter extends CommitStatus {
  readonly type: typeof COMMIT_STATUS;
  readonly project: string;
  readonly context: string;
  readonly message: string;
  readonly link: string;
}

const UNRENDERED = new Set(["method", "commenttag"]);
/** Addresses and names, which no service reads as markup. */
const NOT_MARKUP = /^(?:subject|.*url|.*path|.*key|icon|username|label|environment|reference|client_payload)$/;
const JSON_FIELDS = /^(?:attachments|blocks|facts|sections|potentialaction|template|adaptivecard|client_payload)$/;
const STARTS_AS_JSON = /^\s*(?:\[\s*)?\{\s*"/;
const LINE_BREAKS: Partial<Record<Markup, string>> = { html: "<br>\n", markdown: "\n\n" };

function usable<T>(entry: T | TercetError): T {
  if (entry instanceof TercetError) throw entry;
  return entry;
}

interface Rendering {
  readonly template: MessageTemplate;
  readonly variables: Dict;
  readonly markup: Markup;
  readonly scrub: NotificationSettings["scrub"];
  readonly occasion: Occasion;
}

function rendered(value: Json, field: string, rendering: Rendering): Json {
  const { template, variables, markup, scrub, occasion } = rendering;
  if (Array.isArray(value)) return value.map((each) => rendered(each, field, rendering));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [key, rendered(each ?? null, key.toLowerCase(), rendering)]),
    );
  const parsed = typeof value === "string" && !UNRENDERED.has(field) ? template.parsed.get(value) : undefined;
  if (!parsed) return value;
  const escape = escapeFor(NOT_MARKUP.test(field) ? "none" : markup, template.isBuiltIn);
  const print = printer((text) => escape(scrub(text)), JSON_FIELDS.test(field) || STARTS_AS_JSON.test(parsed.source));
  return renderTemplate(parsed, variables, { ...evaluationOf(occasion), print });
}

/** What a service falls back on, where the templates say nothing. */
function defaultsFor(
  type: ServiceType,
  [name = ""]: readonly string[],
  { application, informant }: Occasion,
  part: Fields,
): JsonObject {
  const { spec, status } = informant.shown(application);
  const index = Math.max(
    0,
    sourcesOf(spec).findIndex(({ chart }) => !chart),
  );
  const repoURL = sourcesOf(spec)[index]?.repoURL ?? "";
  const unless = (field: string, value: string): JsonObject => (part.text(field) ? {} : { [field]: value });
  if (type === "github")
    return {
      ...unless("repoURLPath", repoURL),
      ...unless("revisionPath", revisionsOf(status?.operationState?.syncResult)?.[index] ?? ""),
    };
  if (type !== "alertmanager" || part.at("labels").isEmpty) return {};
  return { ...unless("generatorURL", asHttps(repoURL)), labels: { alertname: name, ...part.at("labels").values } };
}

/** Tercet's own templates cannot know a webhook's name, so any webhook gets the facts as JSON. */
function builtInPart(
  type: ServiceType,
  part: JsonObject,
  message: string,
  verdict: Verdict,
  occasion: Occasion,
): JsonObject {
  const { name, namespace = "" } = occasion.application.metadata;
  // Each application has a comment of its own on a pull request.
  if (type === "github")
    return {
      pullRequestComment: { ...new Fields(part).at("pullRequestComment").values, commentTag: `${namespace}/${name}` },
    };
  if (type !== "webhook") return part;
  // Chat services take such a body as it is, and read its text as markup.
  const text = escapeFor("markdown")(escapeFor("slack")(message));
  const body = JSON.stringify({
    text,
    trigger: verdict.trigger,
    application: name,
    namespace,
    recipient: verdict.recipient,
  });
  return { method: "POST", contentType: "application/json", body };
}

async function letterOf(verdict: Verdict, settings: NotificationSettings, occasion: Occasion): Promise<Letter> {
  const { service: name, recipient } = verdict;
  const service = usable(entryIn(settings.services, "service", name));
  const { type } = service;
  const templates = verdict.templates.map((each) => usable(entryIn(settings.templates, "template", each)));
  const reads = (variable: string): boolean =>
    templates.some(({ parsed }) => [...parsed.keys()].some((text) => text.includes(`.${variable}`)));
  const { operation } = occasion.application.status?.operationState ?? {};
  const variables: Dict = {
    ...variablesOf(settings, occasion, occasion.informant.shown(occasion.application)),
    context: stringMap({ ...settings.context, notificationType: name }),
    serviceType: name,
    recipient,
    link: linkOf(settings.context, occasion),
    isRollback: operation !== undefined && isRollback(operation),
    why: reads("why") ? await whyOf(occasion) : null,
    commit: reads("commit") ? await commitOf(occasion) : null,
  };
  const markup: Markup = type === "email" && service.settings.flag("html") ? "html" : SERVICE_TYPES[type].markup;
  let [message, part] = ["", {} as JsonObject];
  for (const [index, template] of templates.entries()) {
    const { fields, isBuiltIn } = template;
    const given = {
      message: fields.text("message"),
      part: (type === "webhook" ? fields.at(type).at(name) : fields.at(type)).values,
    };
    const rendering = { template, variables, markup, scrub: settings.scrub, occasion };
    const made = await withLookups(() => new Fields(rendered(given, "", rendering))).catch((cause: unknown) => {
      throw new TercetError(settings.scrub(`template.${verdict.templates[index]}: ${messageOf(cause)}`));
    });
    const text = made.text("message");
    message = (isBuiltIn ? text.replaceAll("\n", LINE_BREAKS[markup] ?? "\n") : text) || message;
    const own = isBuiltIn
      ? builtInPart(type, made.at("part").values, message, verdict, occasion)
      : made.at("part").values;
    const filled = Object.entries(own).filter(([, value]) => value !== "");
    const isReplaced = filled.length > 0 && (type === "slack" || type === "webhook");
    part = { ...(!isReplaced && part), ...Object.fromEntries(filled) };
  }
  const defaults = defaultsFor(type, verdict.templates, occasion, new Fields(part));
  return { ...service, service: name, recipient, message, part: new Fields({ ...part, ...defaults }) };
}

const OUTCOMES = {
  pending: "Deploying",
  success: "Deployed and Healthy",
  replaced: "Replaced by another revision before it was Healthy",
};

/** The message that a verdict calls for. It throws what is wrong with its templates. */
export async function compose(
  verdict: Verdict,
  settings: NotificationSettings,
  occasion: Occasion,
): Promise<Letter | StatusLetter> {
  const { commitStatus } = verdict;
  if (!commitStatus) return letterOf(verdict, settings, occasion);
  const { application, informant, homeNamespace } = occasion;
  const { state } = commitStatus;
  return {
    ...commitStatus,
    type: COMMIT_STATUS,
    project: application.spec.project || "default",
    context: `tercet/${instanceName(application, homeNamespace)}`,
    message: state === "failure" ? settings.scrub((await informant.why(application)).summary) : OUTCOMES[state],
    link: linkOf(settings.context, occasion),
  };
}
