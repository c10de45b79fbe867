import { RequestRefused } from "../../api/index.ts";
import {
  type Application,
  anyMaskIn,
  displayUrl,
  type InlineValue,
  isObject,
  jsonEqual,
  mapInlineValues,
  mapMembers,
  mapStrings,
  maskNumbering,
  maskUrls,
  own,
  sourcesOf,
} from "../../model/index.ts";

/** For each item that a client sends, the shown item that it came from: an equal one, else that of its name, else of its place. */
function originOf(item: unknown, index: number, shown: readonly unknown[]): number {
  if (jsonEqual(item, shown[index])) return index;
  const equal = shown.findIndex((other) => jsonEqual(item, other));
  if (equal >= 0) return equal;
  const name = own(item, "name");
  return name === undefined ? index : shown.findIndex((other) => own(other, "name") === name);
}

/** Whatever comes back as it was shown is what is stored. */
function unlessEdited(sent: unknown, shown: unknown, stored: unknown): unknown {
  if (stored === undefined || shown === stored) return sent;
  if (jsonEqual(sent, shown)) return stored;
  if (Array.isArray(sent) && Array.isArray(shown) && Array.isArray(stored)) {
    return sent.map((item, index) => {
      const origin = originOf(item, index, shown);
      return unlessEdited(item, shown[origin], stored[origin]);
    });
  }
  if (!isObject(sent)) return sent;
  return mapMembers(sent, (item, key) => unlessEdited(item, own(shown, key), own(stored, key)));
}

/** Puts back the inline values of text that was edited around them, and those that have been judged since they were shown. */
function withInlineValues<T>(sent: T, stored: Application["spec"]): T {
  const hide = maskNumbering();
  const behind = new Map<string, Set<InlineValue>>();
  mapInlineValues(stored, (value, place) => {
    for (const shown of [hide(place, String(value)), maskUrls(String(value))].filter((text) => text !== String(value)))
      behind.set(`${place} ${shown}`, (behind.get(`${place} ${shown}`) ?? new Set<InlineValue>()).add(value));
    return value;
  });
  return mapInlineValues(sent, (value, place) => {
    const [only, another] = behind.get(`${place} ${value}`) ?? [];
    return only !== undefined && another === undefined ? only : value;
  });
}

/** A source that was moved and edited has no origin, but its URLs still tell. */
function withUrlsOf(spec: Application["spec"], stored: Application["spec"]): Application["spec"] {
  const known = sourcesOf(stored).flatMap(({ repoURL, helm }) => [repoURL, ...(helm?.valueFiles ?? [])]);
  const restore = (url: string): string =>
    known.includes(url) ? url : (known.find((each) => maskUrls(displayUrl(each)) === url) ?? url);
  const inSource = (source: unknown): unknown =>
    mapMembers(source, (item, key) => {
      if (key === "repoURL" || key === "valueFiles") return mapStrings(item, restore);
      return key === "helm" ? inSource(item) : item;
    });
  return mapMembers(spec, (item, key) =>
    key === "source" ? inSource(item) : key === "sources" ? mapMembers(item, inSource) : item,
  );
}

/** A client that sends back a mask, or a URL without its password, does not mean to store that. */
export function withHiddenValues(sent: Application, shown: Application, stored: Application): Application {
  const annotations = unlessEdited(sent.metadata.annotations, shown.metadata.annotations, stored.metadata.annotations);
  const edited = unlessEdited(sent.spec, shown.spec, stored.spec) as Application["spec"];
  const spec = withUrlsOf(withInlineValues(edited, stored.spec), stored.spec);
  return { ...sent, metadata: { ...sent.metadata, annotations }, spec } as Application;
}

export function refuseMasks(value: unknown): void {
  const path = anyMaskIn(value);
  if (path === undefined) return;
  throw new RequestRefused(
    "invalid",
    `${path} holds a mask in place of a hidden value, and would lose that value. Write the value itself.`,
  );
}
