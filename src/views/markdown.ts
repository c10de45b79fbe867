import { printable } from "../model/index.ts";
import { atMost, clip } from "./text.ts";

/** GitHub takes 65,536 characters in a comment. Some are left for what a workflow adds. */
export const MOST_CHARACTERS = 60_000;
const MOST_BLOCK_CHARACTERS = 12_000;
const LONGEST_LINE = 2000;
const LONGEST_NAME = 400;

/** Neither HTML nor Markdown reads anything into an entity. */
export const escaped = (text: string): string =>
  clip(printable(text), LONGEST_NAME).replace(/[^\p{L}\p{N} ,./:-]/gu, (found) => `&#${found.codePointAt(0)};`);

/** Users' text stands only in fences, where it can neither format, link nor mention. No run of backticks in it ends one. */
export function fenced(language: string, all: readonly string[]): string {
  let room = MOST_BLOCK_CHARACTERS;
  const clipped = all.map((line) => clip(line, LONGEST_LINE));
  const text = atMost(clipped, clipped.filter((line) => (room -= line.length + 1) > 0).length).join("\n");
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export const details = (summary: string, body: string, open: boolean): string =>
  `<details${open ? " open" : ""}><summary>${summary}</summary>\n\n${body}\n\n</details>`;
