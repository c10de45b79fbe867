import { masked } from "../engine/index.ts";
import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  type ApplicationSource,
  DEFAULT_SETTINGS,
  displayUrl,
  type GroupKind,
  type InlineStanding,
  inlineStanding,
  type InlineValue,
  inlineValuesOf,
  isMarked,
  jsonEqual,
  keyOf,
  type KubeObject,
  mapInlineValues,
  mapMembers,
  mapRecord,
  mapStrings,
  markedValues,
  maskNumbering,
  maskText,
  maskUrls,
  readManifests,
  scrubber,
  secretFinder,
  type Settings,
  stringifyJson,
  withoutLogTail,
} from "../model/index.ts";

const URL_IN_TEXT = /[a-z][\w+.-]{0,20}:\/\/[^\s"\\]+/gi;

export const textWithoutCredentials = (text: string): string =>
  maskUrls(text.includes("@") ? text.replace(URL_IN_TEXT, displayUrl) : text);

/** A manifest that a sync request has brought along, and that the Application stores as text. */
function shownLiteral(text: unknown): unknown {
  if (typeof text !== "string" || !text.includes("Secret")) return withoutCredentials(text);
  try {
    const objects = readManifests(text, "manifest", DEFAULT_SETTINGS.limits);
    return objects.map(({ object }) => stringifyJson(shownObject(object, DEFAULT_SETTINGS))).join("\n---\n");
  } catch {
    return maskText();
  }
}

/**
 * Takes the credentials out of every URL, and the Secret values out of an operation's literal manifests.
 * What has none stays the same object, so this costs no memory.
 */
export function withoutCredentials<T>(value: T, key = ""): T {
  if (typeof value === "string")
    return (key === "repoURL" ? maskUrls(displayUrl(value)) : textWithoutCredentials(value)) as T;
  if (key === "manifests" && Array.isArray(value)) return value.map(shownLiteral) as T;
  return mapMembers(value, withoutCredentials);
}

/** Takes the end of a failed hook's log, which earlier versions stored, out of every message. */
export const withoutLogs = <T>(value: T): T => mapStrings(value, withoutLogTail);

/** Applications, sets of them and projects, which one application may deploy. */
const isChild = ({ group }: GroupKind): boolean => group === "argoproj.io";

/** What is told of an Application among another's objects. The right to the parent's logs says nothing of the child's. */
export const shownChild = <T>(key: GroupKind, value: T): T =>
  isChild(key) ? withoutLogs(withoutCredentials(value)) : value;

/** A manifest or a live object that may leave the server. */
export const shownObject = (
  object: KubeObject,
  settings: Settings,
  live?: KubeObject,
  decrypted?: readonly string[],
): KubeObject => shownChild(keyOf(object), masked(object, settings, live, decrypted));

/** Clients find objects by these. */
const NAMING_FIELDS = new Set(["apiVersion", "group", "kind", "name", "namespace", "project", "uid"]);

/** Hides, in what is told of an Application or a set, the decrypted values that its parent has put anywhere in it. */
export function withoutInherited<T>(told: T, stored: Application | ApplicationSet): T {
  if (!isMarked(stored)) return told;
  const finder = secretFinder(markedValues([stored]));
  const hide = (value: unknown, key = ""): unknown => {
    // It has short hashes of the text around those values.
    if (key === ANNOTATION.masked) return maskText();
    if (NAMING_FIELDS.has(key)) return value;
    return typeof value === "string" ? finder.replace(value, () => maskText()) : mapMembers(value, hide);
  };
  return hide(told) as T;
}

/** Computes once for each version of an application: a list of 10,000 asks again and again. */
export function perVersion<T>(compute: (application: Application) => T): (application: Application) => T {
  const known = new WeakMap<Application, T>();
  return (application) => {
    if (!known.has(application)) known.set(application, compute(application));
    return known.get(application) as T;
  };
}

/** Shows each URL of a source as `show` has it. */
function withUrls(source: ApplicationSource, show: (url: string) => string): ApplicationSource {
  const { repoURL, helm } = source;
  const valueFiles = helm?.valueFiles?.map((file) => (file.includes("://") ? show(file) : file));
  return { ...source, repoURL: show(repoURL), helm: helm && { ...helm, valueFiles } };
}

/** Masks the inline values of these standings in every source that the Application has, and the secret ones in its messages. */
function withoutInlineValues(application: Application, hidden: readonly InlineStanding[]): Application {
  const standing = inlineStanding([application]);
  const hide = maskNumbering();
  const secrets = new Set<string>();
  const change = (value: InlineValue, place: string): InlineValue => {
    const [mask, found] = [hide(place, String(value)), standing(value, place)];
    if (found === "secret") secrets.add(String(value));
    return hidden.includes(found) ? mask : value;
  };
  // The spec comes first, so that its masks have the numbers by which a write finds their values again.
  const spec = mapInlineValues(application.spec, change);
  const { status, operation } = mapInlineValues(
    { status: application.status, operation: application.operation },
    change,
  );
  const annotations = mapMembers(application.metadata.annotations, (text) =>
    mapRecord(String(text), (record) => mapInlineValues(record, change)),
  );
  const scrub = scrubber(secrets);
  const inMessages = (value: unknown, key = ""): unknown =>
    key === "message" && typeof value === "string" ? scrub(value) : mapMembers(value, inMessages);
  return {
    ...application,
    metadata: { ...application.metadata, annotations },
    spec,
    operation,
    status: secrets.size > 0 ? (inMessages(status) as typeof status) : status,
  };
}

/** For what is derived from an Application's messages. */
export const withoutSecretValues = (application: Application): Application =>
  inlineValuesOf(application.spec).length > 0 ? withoutInlineValues(application, ["secret"]) : application;

/** Clients edit what they are shown and send it back, so only what `withHiddenValues` can put back is hidden from it. */
function editable({ metadata, spec }: Application): Pick<Application, "metadata" | "spec"> {
  const annotations = mapMembers(metadata.annotations, (text, name) => {
    const isCopy = name === ANNOTATION.lastApplied || name === ANNOTATION.state;
    return isCopy ? textWithoutCredentials(String(text)) : maskUrls(String(text));
  });
  const shownSpec = {
    ...spec,
    source: spec.source && withUrls(spec.source, displayUrl),
    sources: spec.sources?.map((source) => withUrls(source, displayUrl)),
    sourceHydrator: withoutCredentials(spec.sourceHydrator),
  };
  return {
    metadata: { ...metadata, annotations, managedFields: undefined },
    spec: mapStrings(shownSpec, (text) => maskUrls(text)),
  };
}

/** Clients reject a whole list in which one application has no sync or health status. */
function shown(application: Application): Application {
  const { status, operation } = application;
  const sync = { ...status?.sync, status: status?.sync?.status ?? "Unknown" };
  const health = { ...status?.health, status: status?.health?.status ?? "Unknown" };
  return {
    ...application,
    ...editable(application),
    ...withoutCredentials({ operation, status: { ...status, sync, health } }),
  };
}

function viewOf(
  hidden: readonly InlineStanding[],
): Record<"withLogs" | "withoutLogs", (stored: Application) => Application> {
  const withLogs = perVersion((stored) => {
    const view = withoutInherited(shown(withoutInlineValues(stored, hidden)), stored);
    // Most have nothing to hide, and a copy of each would stay in memory.
    return jsonEqual(view, stored) ? stored : view;
  });
  return { withLogs, withoutLogs: perVersion((stored) => withoutLogs(withLogs(stored))) };
}

const [EDITOR, READER] = [viewOf(["secret"]), viewOf(["secret", "unjudged"])];

/** An inline value that no render has judged yet may be secret. Only those who could have written it are shown it. */
export const shownApplication = (stored: Application, may: { update: boolean; logs: boolean }): Application =>
  (may.update ? EDITOR : READER)[may.logs ? "withLogs" : "withoutLogs"](stored);
