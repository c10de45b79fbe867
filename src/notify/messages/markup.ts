// Keeps text from Git and the cluster from becoming a mention, a link with a false face, HTML or JSON.
import { jsonEqual, mapStrings, stringifyJson, tryParseJson } from "../../model/index.ts";
import type { Pipeline, RenderOptions } from "../../template/index.ts";

export type Markup = "none" | "html" | "tags" | "slack" | "markdown" | "googlechat" | "telegram";
type Escape = (text: string) => string;

/** It shows as nothing, and ends whatever syntax it stands in. */
const BREAK = "\u200b";
const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

const entities =
  (pattern: RegExp): Escape =>
  (text) =>
    text.replace(pattern, (found) => ENTITIES[found] ?? found);
const broken =
  (pattern: RegExp): Escape =>
  (text) =>
    text.replace(pattern, `$&${BREAK}`);
const html = entities(/[&<>"']/g);
const mentions = broken(/(?<![a-z\d/])@(?=\w)/gi);
/** An address such as `<robin@example.com>` is no tag. */
const tags = broken(/<(?![\w.+-]{1,100}@[\w.-]{1,200}>)(?=[/!a-z])/gi);
const inertMarkdown: Escape = (text) => mentions(tags(broken(/\](?=[([:])/g)(text)));

/** For users' templates. Harmless text stays as Argo CD sends it, since they may have put it inside code or an address. */
const DEFUSE: Readonly<Record<Markup, Escape>> = {
  none: (text) => text,
  html,
  tags,
  slack: (text) =>
    broken(/@(?=(?:here|channel|everyone)\b)/g)(entities(/<(?=[!@#]|[a-z][\w+.-]{0,20}:|[^<>|]{0,500}\|)/gi)(text)),
  markdown: inertMarkdown,
  googlechat: (text) => broken(/<(?=[^<>|]{0,500}\|)/g)(tags(text)),
  telegram: inertMarkdown,
};

/** For Tercet's own, where all such text stands in plain sentences. */
const ESCAPE: Readonly<Record<Markup, Escape>> = {
  ...DEFUSE,
  slack: (text) => mentions(entities(/[&<>]/g)(text)),
  markdown: (text) =>
    inertMarkdown(text).replace(/[\\`*_[\]~]|^[ \t]*[#>|=-]/gm, (found) => `${found.slice(0, -1)}\\${found.at(-1)}`),
  telegram: (text) => mentions(text).replace(/[_*`[]/g, "\\$&"),
};

export const escapeFor = (markup: Markup, isBuiltIn = false): Escape => (isBuiltIn ? ESCAPE : DEFUSE)[markup];

/** Functions that pick or shorten text. With any other, such as `printf`, the template's author makes the markup. */
const PASSING = new Set(
  "abbrev call coalesce default dig first get index join last lower quote splitList substr title toJson toRawJson toString trim trimPrefix trimSuffix trunc upper".split(
    " ",
  ),
);
const ENCODING = new Set(["quote", "toJson", "toRawJson"]);

function namesIn({ commands }: Pipeline): { functions: string[]; roots: string[] } {
  const found = commands
    .flatMap(({ head, args }) => [head, ...args])
    .map(({ term, fields }) => {
      if (term.kind === "group") return namesIn(term.pipeline);
      const isRead = term.kind === "dot" || (term.kind === "variable" && fields.length > 0);
      return { functions: term.kind === "function" ? [term.name] : [], roots: isRead ? [fields[0] ?? ""] : [] };
    });
  return { functions: found.flatMap(({ functions }) => functions), roots: found.flatMap(({ roots }) => roots) };
}

/** Follows whether JSON that is being written is inside a string. */
function stringTracker(): (written: string) => boolean {
  let [at, inside] = [0, false];
  return (written) => {
    for (; at < written.length; at++) {
      if (written[at] === '"') inside = !inside;
      else if (inside && written[at] === "\\") at++;
    }
    return inside;
  };
}

/** Passes each value that one rendering prints through `escape`, unless it comes from the settings themselves. */
export function printer(escape: Escape, isJson: boolean): NonNullable<RenderOptions["print"]> {
  const isInString = stringTracker();
  return (text, pipeline, written) => {
    const { functions, roots } = namesIn(pipeline);
    const isOwn = roots.length === 0 || roots.some((root) => root === "context" || root === "secrets");
    if (isOwn || !functions.every((name) => PASSING.has(name))) return text;
    const value = functions.some((name) => ENCODING.has(name)) ? tryParseJson(text) : undefined;
    if (value !== undefined) {
      const safe = mapStrings(value, escape);
      return jsonEqual(safe, value) ? text : stringifyJson(safe);
    }
    return isJson && isInString(written) ? JSON.stringify(escape(text)).slice(1, -1) : escape(text);
  };
}
