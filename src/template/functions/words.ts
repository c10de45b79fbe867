// Sprig's functions that change the case of words.
import { spend } from "../budget.ts";
import { defineFunction as fn, type Functions } from "../values/functions.ts";
import { asBytes, characters, isSpace, lower, replaceEach, upper } from "../values/text.ts";

const CONNECTOR = String.raw`[-_\p{White_Space}]`;
const CJK = String.raw`[\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}]`;
const LETTER = String.raw`(?:(?!${CJK})\p{L})`;
const SMALL = String.raw`(?:(?!\p{Lu})${LETTER})`;
const WORD = new RegExp(
  [
    `(?<connector>${CONNECTOR}+)`,
    String.raw`(?<punctuation>\p{P}+)`,
    String.raw`(?<capital>\p{Lu}${SMALL}+|\p{Lu}+(?!${SMALL}))`,
    `(?<small>${SMALL}+)`,
    String.raw`(?<number>\p{N}+)`,
    String.raw`(?<other>(?:(?!${LETTER})[^\p{N}\p{P}\p{White_Space}])+)`,
  ].join("|"),
  "gu",
);

/** A number joins the word before it ("http2"), unless small letters follow it ("http_2xx"). */
function delimit(text: string, connector: string): string {
  spend(text.length * 2);
  const words = Array.from(text.matchAll(WORD), ({ 0: word, groups = {} }) => ({
    word,
    kind: Object.keys(groups).find((kind) => groups[kind] !== undefined),
  }));
  const isMark = (at: number): boolean => ["connector", "punctuation", undefined].includes(words[at]?.kind);
  let inNumber = false;
  const parts = words.map(({ word, kind }, at) => {
    const continues = inNumber && (kind === "small" || kind === "number");
    const trails = kind === "number" && !isMark(at - 1) && !inNumber && words[at + 1]?.kind !== "small";
    inNumber = continues || (kind === "number" && !trails);
    if (kind === "connector") return connector.repeat(word.length);
    const joined = isMark(at) || isMark(at - 1) || continues || trails;
    return (joined ? "" : connector) + (kind === "capital" ? lower(word) : word);
  });
  return parts.join("");
}

const isConnector = (character = ""): boolean => character === "-" || character === "_" || isSpace(character);
const isCapital = (character: string): boolean => /\p{Lu}/u.test(character);

/** Drops the last connector before each word but the first, and lowers a run of capitals after its first. */
function camelCase(text: string): string {
  const all = characters(text);
  spend(all.length);
  const first = all.findIndex((character) => !isConnector(character));
  if (first < 0) return text + (all.at(-1) ?? "");
  let inCapitals = false;
  const parts = all.map((character, at) => {
    if (at < first) return character;
    if (isConnector(character)) return at + 1 < all.length && !isConnector(all[at + 1]) ? "" : character;
    const starts = at === first || isConnector(all[at - 1]);
    inCapitals = isCapital(character) && (starts || inCapitals);
    return starts ? upper(character) : inCapitals ? lower(character) : character;
  });
  return parts.join("");
}

const FIRST_OF_WORD = /(?<!\P{White_Space})\P{White_Space}/gu;

export const WORDS: Functions = {
  title: fn("string", (text) => replaceEach(text, /(?<=^|(?!\w)[\0-\x7f]|\p{White_Space})\p{L}/gu, upper)),
  untitle: fn("string", (text) => replaceEach(text, FIRST_OF_WORD, lower)),
  initials: fn("string", (text) => {
    spend(text.length / 4);
    return (asBytes(text).match(FIRST_OF_WORD) ?? []).join("");
  }),
  swapcase: fn("string", (text) =>
    replaceEach(text, /\p{LC}/gu, (letter) => (/\p{Ll}/u.test(letter) ? upper(letter) : lower(letter))),
  ),
  snakecase: fn("string", (text) => delimit(text, "_")),
  kebabcase: fn("string", (text) => delimit(text, "-")),
  camelcase: fn("string", camelCase),
};
