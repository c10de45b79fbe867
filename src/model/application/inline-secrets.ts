import { attempt } from "../attempt.ts";
import { hashJson, stringsAt } from "../json/json.ts";
import { scrubber } from "../masks.ts";
import { ANNOTATION } from "../kubernetes/names.ts";
import { secretFinder } from "../secrets/finder.ts";
import { isMarked, markedValues } from "../secrets/marks.ts";
import { type InlineValue, inlineValuesOf, UNPARSED } from "./inline-values.ts";
import type { Application } from "./types.ts";

/** The places whose inline values a render has put into a Secret, and those whose values it has not. Each is a short hash. */
export interface InlineVerdicts {
  readonly secret: readonly string[];
  readonly open: readonly string[];
}

/** Annotations have little room. A place beyond this stays unjudged. */
const MOST_PLACES = 2000;

const idOf = (place: string): string => hashJson(place).slice(0, 8);

function spellingsOf(value: string): string[] {
  const escaped = [
    JSON.stringify(value).slice(1, -1),
    new URLSearchParams({ value }).toString().slice("value=".length),
  ];
  // A template may indent the lines of a value.
  const lines = value.split("\n").map((line) => line.trim());
  return [value, ...escaped, value.replaceAll("'", "''"), Buffer.from(value).toString("base64"), ...lines];
}

/** Which of a spec's inline values stand in these values of Secrets. Nothing for a spec that has none. */
export function judgeInlineValues(spec: unknown, secretValues: () => readonly string[]): InlineVerdicts | undefined {
  const values = inlineValuesOf(spec);
  if (values.length === 0) return undefined;
  const whole = new Set(secretValues());
  // A Secret's value may itself hold base64, as a registry's login does.
  const inner = [...whole].flatMap((text) => text.match(/[a-z\d+/]{8,}={0,2}/gi) ?? []);
  const text = [...whole, ...inner.map((part) => Buffer.from(part, "base64").toString())].join("\n");
  const lands = (value: InlineValue): boolean =>
    (typeof value === "string" && whole.has(value)) || scrubber(spellingsOf(String(value)))(text) !== text;
  const secret = new Set(values.filter(({ value }) => lands(value)).map(({ place }) => idOf(place)));
  return {
    secret: [...secret],
    open: [...new Set(values.map(({ place }) => idOf(place)))].filter((id) => !secret.has(id)),
  };
}

type Annotated = { readonly metadata: { readonly annotations?: Readonly<Record<string, string>> } };

function storedVerdicts({ metadata }: Annotated): InlineVerdicts {
  const state: unknown = attempt(() => JSON.parse(metadata.annotations?.[ANNOTATION.state] ?? "{}"));
  return { secret: stringsAt(state, "inline", "secret"), open: stringsAt(state, "inline", "open") };
}

/** Where a parent application has put decrypted values. */
function decryptedPlaces(application: Application): string[] {
  if (!isMarked(application)) return [];
  const finder = secretFinder(markedValues([application]));
  const values = inlineValuesOf(application.spec).filter(({ value }) => finder.spans(String(value)).length > 0);
  return values.map(({ place }) => idOf(place));
}

/** What to store after a render. A place stays secret for as long as the Application has it, since its history has the old values. */
export function inlineVerdictsAfter(
  application: Application,
  found: InlineVerdicts | undefined,
): InlineVerdicts | undefined {
  const stored = storedVerdicts(application);
  const secret = new Set([...stored.secret, ...(found?.secret ?? []), ...decryptedPlaces(application)]);
  const open = new Set([...stored.open, ...(found?.open ?? [])].filter((id) => !secret.has(id)));
  if (secret.size + open.size === 0) return undefined;
  if (secret.size === stored.secret.length && open.size === stored.open.length) return stored;
  const present = new Set(inlineValuesOf(application).map(({ place }) => idOf(place)));
  const kept = (ids: Set<string>): string[] => [...ids].filter((id) => present.has(id)).slice(0, MOST_PLACES);
  return { secret: kept(secret), open: kept(open) };
}

const SECRET_NAME =
  /(?:passw(?:or)?d|passphrase|token|(?:api|access|secret|private|encryption)[_-]?key|client[_-]?secret|(?:^|\.)secret)$|(?:^|\/)stringData[./]/i;
const SECRET_IN_TEXT = /passw|passphrase|token|secret|key/i;

export type InlineStanding = "secret" | "open" | "unjudged";

/**
 * Says what an inline value is, by what the controller has stored in these versions of an Application. A name like a
 * password's is enough, since a chart may hash the value before it writes the Secret.
 */
export function inlineStanding(versions: readonly Annotated[]): (value: InlineValue, place: string) => InlineStanding {
  const verdicts = versions.map(storedVerdicts);
  const secret = new Set(verdicts.flatMap((each) => each.secret));
  const open = new Set(verdicts.flatMap((each) => each.open));
  // A parent application may have put a decrypted value there.
  const decrypted = secretFinder(markedValues(versions));
  return (value, place) => {
    if (decrypted.spans(String(value)).length > 0) return "secret";
    if (place === UNPARSED) return secret.size > 0 || SECRET_IN_TEXT.test(String(value)) ? "secret" : "unjudged";
    const id = idOf(place);
    return secret.has(id) || SECRET_NAME.test(place) ? "secret" : open.has(id) ? "open" : "unjudged";
  };
}
