// Whether one file's name is a typo for another's. A name such as `b.yaml.bak` or `b.yaml~` is meant to be skipped.
import { posix } from "node:path";
import { isTypoOf } from "../../../model/index.ts";

const ENDINGS = [["yaml", "yml"], ["json"], ["jsonnet"]];
/** One letter away from a manifest's ending, and a format of their own. */
const OTHER_ENDING = /^(?:[cfhkqsux]ml|[hsx]aml|[bc]son)$/i;
/** Words of fewer letters, such as `us` and `uk`, differ by one on purpose. */
const SHORTEST_MISSPELT_WORD = 4;

const SET_ASIDE = /^[._]/;

interface Parts {
  readonly stem: string;
  readonly ending: string;
}

/** Leaves out what editors and shells add unseen: white space, a last dot, `.txt`. */
function split(path: string): Parts {
  const name = path.trimEnd().replace(/\.(?:txt)?$/i, "");
  const [, stem = name, ending = ""] = /^(.*)[.,] ?([a-z\d]+)$/is.exec(name) ?? [];
  return { stem, ending };
}

/** A name under each ending of manifests that its own may stand for. */
export function spellingsOfEnding(name: string): string[] {
  const { stem, ending } = split(name);
  if (ending.length < 2 || OTHER_ENDING.test(ending)) return [];
  const meant = ENDINGS.find((spellings) => spellings.some((each) => isTypoOf(ending, each))) ?? [];
  return meant.map((each) => `${stem}.${each}`);
}

export const hasNoEnding = (path: string): boolean => !posix.basename(path).includes(".");

/** Numbers and short words tell environments apart, so only their case may differ. */
function isNearStem(stem: string, wanted: string): boolean {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/\d+|[^\d\s._-]+/g) ?? [];
  const [words, wantedWords] = [wordsOf(stem), wordsOf(wanted)];
  if (words.join("") === wantedWords.join("")) return true;
  const differing = words.map((word, at) => [word, wantedWords[at] ?? ""] as const).filter(([a, b]) => a !== b);
  const [a = "", b = ""] = differing[0] ?? [];
  const isLong = Math.max(a.length, b.length) >= SHORTEST_MISSPELT_WORD && !/\d/.test(a + b);
  return words.length === wantedWords.length && differing.length === 1 && isLong && isTypoOf(a, b);
}

/** For a file or a folder. Either name may be the one that is misspelt. */
export function isNearName(name: string, wanted: string): boolean {
  if (SET_ASIDE.test(name) !== SET_ASIDE.test(wanted)) return false;
  const partsOf = (each: string): Parts => split(spellingsOfEnding(each)[0] ?? each);
  const [a, b] = [partsOf(name), partsOf(wanted)];
  return (a.ending || "yaml") === (b.ending || "yaml") && isNearStem(a.stem, b.stem);
}
