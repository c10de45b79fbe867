import { isUtf8 } from "node:buffer";
import { escapedForRegExp, SHORTEST_PART, TOO_COMMON } from "../masks.ts";

export type Span = readonly [start: number, end: number];

/** Finds secret values in text: plain, escaped, line by line, and inside base64. */
export interface SecretFinder {
  /** In order, and apart from each other. */
  spans(text: string): Span[];
  replace(text: string, mask: (found: string) => string): string;
}

const BASE64 = /[A-Za-z\d+/]{4,}={0,2}/g;
/** A registry's login is base64 inside a Secret's base64, which a copy of the manifest may encode again. */
const DEEPEST_BASE64 = 3;
const LONGEST_FOLDED = 4096;
/** Most shorter ones are plain words, which are not worth a search. */
const LONG_TOKEN = 12;
const isText = (bytes: Buffer): boolean => isUtf8(bytes) && bytes.every((byte) => byte >= 0x20 || byte === 0x0a);
/** Lines that every key, script or document has. */
const COMMON_LINE = /^-{5}[A-Z ]+-{5}$|^\W*$|^[\w"-]+:(?: [{[|])?$/;

const unicodeEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** As templates spell a value in JSON, YAML, HTML and URLs. */
function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const query = new URLSearchParams({ v: value }).toString().slice(2);
  const goQuery = query.replaceAll("*", "%2A").replaceAll("%7E", "~");
  const lines = value.includes("\n") ? value.split("\n").map((line) => line.trim()) : [];
  return [
    value,
    value.trim(),
    json,
    JSON.stringify(json).slice(1, -1),
    json.replace(/[&<>]/g, unicodeEscape),
    value.replaceAll("'", "''"),
    query,
    goQuery,
    goQuery.replaceAll("+", "%20"),
    ...lines.filter((line) => !COMMON_LINE.test(line)),
  ];
}

function merged(spans: Span[]): Span[] {
  const result: [number, number][] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

export function secretFinder(values: Iterable<string>): SecretFinder {
  const forms = [...new Set([...values].flatMap(spellingsOf))].filter((form) => !TOO_COMMON.test(form.trim()));
  const long = forms.filter((form) => form.length >= SHORTEST_PART);
  const short = forms.filter((form) => form.length < SHORTEST_PART).map(escapedForRegExp);
  const words = short.length > 0 && new RegExp(`(?<![a-zA-Z\\d]-?)(?:${short.join("|")})(?!-?[a-zA-Z\\d])`, "g");
  // Helm's toYaml folds a long line at its spaces.
  const foldable = long.filter((form) => form.includes(" ") && !form.includes("\n") && form.length <= LONGEST_FOLDED);
  const folded = foldable.map((form) => new RegExp(form.trim().split(/ +/).map(escapedForRegExp).join("\\s+"), "g"));

  function search(text: string, depth: number): Span[] {
    const found: Span[] = [];
    for (const form of long) {
      for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length))
        found.push([at, at + form.length]);
    }
    for (const pattern of [...(words ? [words] : []), ...(text.includes("\n") ? folded : [])])
      for (const { 0: match, index } of text.matchAll(pattern)) found.push([index, index + match.length]);
    for (const { 0: token, index } of depth < DEEPEST_BASE64 ? text.matchAll(BASE64) : []) {
      // In a path or a word, the encoded part may start anywhere.
      const starts = token.length >= LONG_TOKEN ? [0, 1, 2, 3] : isText(Buffer.from(token, "base64")) ? [0] : [];
      const holds = (start: number): boolean =>
        search(Buffer.from(token.slice(start), "base64").toString(), depth + 1).length > 0;
      if (starts.some(holds)) found.push([index, index + token.length]);
    }
    return found;
  }

  const spans = (text: string): Span[] => (forms.length > 0 ? merged(search(text, 0)) : []);
  return {
    spans,
    replace(text, mask) {
      let [result, copied] = ["", 0];
      for (const [start, end] of spans(text)) {
        result += text.slice(copied, start) + mask(text.slice(start, end));
        copied = end;
      }
      return result + text.slice(copied);
    },
  };
}
