// Names that suit Kubernetes, as Argo CD makes them.
import { fail } from "../errors.ts";
import { defineFunction as fn, type Functions } from "../values/functions.ts";
import { isAscii, lower, replaceEach, trimSet } from "../values/text.ts";

const LONGEST_NAME = 253;
const SLUG_LENGTH = 50;

export const normalize = (name: string): string =>
  trimSet(
    lower(name.slice(0, 2 * LONGEST_NAME))
      .replace(/[^-a-z0-9.]/gu, "-")
      .slice(0, LONGEST_NAME),
    "-.",
  );

function shorten(text: string, length: number, atWord: boolean): string {
  if (!atWord && length < 0) fail("the length is negative.");
  const whole = trimSet(
    replaceEach(atWord ? text : text.slice(0, length), /[^a-z0-9]+/g, () => "-"),
    "-",
  );
  if (!atWord || length <= 0 || whole.length <= length) return whole;
  const end = whole.lastIndexOf("-", length);
  return whole.slice(0, end < 0 ? length : end);
}

const slugify = (name: string, length: number, atWord: boolean): string => shorten(normalize(name), length, atWord);

const SPELLINGS: Readonly<Record<string, string>> = { "&": "and", "@": "at", '"': "", "'": "", "’": "" };

/** A pull request's `branch_slug`. The tables of other scripts are large, so they load only for a name that needs them. */
export async function slug(text: string): Promise<string> {
  let spelt = text.replace(/[&@"'’]/g, (sign) => SPELLINGS[sign] ?? sign);
  if (!isAscii(spelt)) {
    const { default: unidecode } = await import("unidecode");
    // One at a time: it takes some pairs of characters for bytes of UTF-8.
    spelt = Array.from(spelt, (character) => unidecode(character)).join("");
  }
  return shorten(spelt.toLowerCase(), SLUG_LENGTH, true);
}

export const NAMES: Functions = {
  normalize: fn("string", normalize),
  slugify: fn("any ...any", (first, rest) => {
    const args = [first, ...rest];
    const name = args.pop();
    const [length = BigInt(SLUG_LENGTH), atWord = true] = args;
    if (typeof name !== "string" || typeof length !== "bigint" || typeof atWord !== "boolean")
      fail("it takes a length (an int) and true or false, both optional, and then a string.");
    return slugify(name, Number(length), atWord);
  }),
};
