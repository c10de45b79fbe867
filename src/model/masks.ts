import { isObject, type Json, own, stringifyJson, tryParseJson } from "./json/json.ts";

/** Stands in for a value. Where there is a number, the same number means the same value. */
export const maskText = (number?: number): string => (number ? `<hidden ${number}>` : "<hidden>");

/** Gives equal values at one place equal masks, so that a change stays visible. */
export function maskNumbering(): (place: string, value: string) => string {
  const places = new Map<string, Map<string, number>>();
  return (place, value) => {
    const seen = places.get(place) ?? new Map<string, number>();
    places.set(place, seen);
    if (!seen.has(value)) seen.set(value, seen.size + 1);
    return maskText(seen.get(value));
  };
}

/** The path of the first mask in a value, such as `source.helm.values`. */
export function maskIn(value: unknown, path = ""): string | undefined {
  if (typeof value === "string") return /<hidden \d+>|<hidden>@|=<hidden>/.test(value) ? path : undefined;
  for (const [key, item] of typeof value === "object" && value ? Object.entries(value) : []) {
    const found = maskIn(item, Array.isArray(value) ? `${path}[${key}]` : path ? `${path}.${key}` : key);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Also finds the `++++++++` with which gRPC shows a Secret's value. That is valid base64, so a cluster would store it. */
export const anyMaskIn = (value: unknown): string | undefined =>
  maskIn(mapStrings(value, (text) => (/^(?:\+{4}){2,}$/.test(text) ? maskText(1) : text)));

/** Changes the members of an array or an object. What has not changed stays the same object, and so costs no memory. */
export function mapMembers<T>(value: T, change: (item: unknown, name: string) => unknown): T {
  if (!Array.isArray(value) && !isObject(value)) return value;
  const before = Object.entries(value);
  const after = before.map(([name, item]) => [name, change(item, name)] as const);
  if (after.every(([, item], index) => item === before[index]?.[1])) return value;
  return (Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after)) as T;
}

export const mapStrings = <T>(value: T, change: (text: string) => string): T =>
  typeof value === "string" ? (change(value) as T) : mapMembers(value, (item) => mapStrings(item, change));

/** Changes the copy of an object that an annotation holds as JSON. */
export function mapRecord(text: string, change: (record: Json) => Json): string {
  const record = text.startsWith("{") ? tryParseJson(text) : undefined;
  if (record === undefined) return text;
  const changed = change(record);
  return changed === record ? text : stringifyJson(changed);
}

/** From `://` on, with the scheme before it. JSON text may spell a character as `\u0026`. */
const URL_REST = /(?<=([a-z][\w+.-]{0,20})):\/\/((?:[^\s"\\:]|:(?!\/\/)|\\u00)+)/gi;
const QUERY_SECRET =
  /((?:[?&;]|\\u0026)[\w.-]{0,40}?(?:passw(?:or)?d|pwd|token|secret|api[_-]?key|sig|signature)=)([^&;#'\\,<]+)/gi;
/** A reference to a value is no secret: `$(PASSWORD)`, `${password}`, `$PASSWORD`, `{{.password}}`, `%s` or a mask. */
const PLACEHOLDER = /^(?:\$\([\w.-]+\)|\$\{[\w.:-]+\}|\$[A-Z][A-Z_]+|\{\{.*|%s|<[\w-]+>)$/;

/** The part of a URL before its `@`, if that is a secret. Over HTTP a name alone may be a token. */
function secretLogin(scheme: string, rest: string): string | undefined {
  const authority = /^[^/]*/.exec(rest)?.[0] ?? "";
  // A password may hold an unescaped slash. A port, an image's digest and a path with an `@` are none.
  const hasSlash = !authority.includes("@") && /^[^:[]*:(?!\d*$|[$%{<])/.test(authority);
  const end = hasSlash ? rest.indexOf("@") : authority.lastIndexOf("@");
  if (end <= 0 || /^sha\d+:/.test(rest.slice(end + 1))) return undefined;
  const login = rest.slice(0, end);
  const secret = login.includes(":") || /https?$/i.test(scheme) ? login.slice(login.indexOf(":") + 1) : undefined;
  return secret === undefined || PLACEHOLDER.test(secret) ? undefined : login;
}

/** Masks the login of every URL in a text, and a password or a token in its query. */
export function maskUrls(text: string, hide: (secret: string) => string = () => maskText()): string {
  if (!text.includes("://")) return text;
  return text.replace(URL_REST, (_url, scheme: string, rest: string) => {
    const login = secretLogin(scheme, rest);
    const start = login === undefined ? "" : hide(login);
    const end = rest
      .slice(login?.length)
      .replace(QUERY_SECRET, (whole, name: string, value: string) =>
        PLACEHOLDER.test(value) ? whole : name + hide(value),
      );
    return `://${start}${end}`;
  });
}

/** A Secret's values, plain and in base64. */
export function secretValuesOf(secret: Json | undefined): string[] {
  const texts = (field: string): string[] => {
    const values = own(secret, field);
    return Object.values(isObject(values) ? values : {}).filter((value) => typeof value === "string");
  };
  return [
    ...texts("data").flatMap((value) => [value, Buffer.from(value, "base64").toString()]),
    ...texts("stringData").flatMap((value) => [value, Buffer.from(value).toString("base64")]),
  ];
}

/** A shorter value is found only as a word of its own, since it would match inside ordinary words and names. */
export const SHORTEST_PART = 6;
/** Masking these would garble every text, and give them away. */
export const TOO_COMMON = /^(?:.{0,2}|true|false|yes|off|null)$/is;

export const escapedForRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

const patternOf = (value: string): string | RegExp =>
  value.length >= SHORTEST_PART
    ? value
    : new RegExp(`(?<![a-zA-Z\\d]-?)${escapedForRegExp(value)}(?!-?[a-zA-Z\\d])`, "g");

/** Gives a function that replaces these values wherever a text has them, the longest first. */
export function scrubber(values: Iterable<string>, mask = maskText()): (text: string) => string {
  const patterns = [...new Set(values)]
    .filter((value) => !TOO_COMMON.test(value.trim()))
    .sort((a, b) => b.length - a.length)
    .map((value) => [value, patternOf(value)] as const);
  return (text) =>
    patterns.reduce(
      (rest, [value, pattern]) => (rest.includes(value) ? rest.replaceAll(pattern, () => mask) : rest),
      text,
    );
}
