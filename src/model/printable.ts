// Controls, and the invisible characters that reorder text or hide in it. Joiners stay: emoji and scripts need them.
const UNPRINTABLE = /[\p{Cc}\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu;
const NAMED: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Text from Git or a cluster as one line that cannot steer a terminal. What was invisible is spelt out. */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, (found) => NAMED[found] ?? `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** The same for a message, which keeps its lines. */
export const printableLines = (text: string): string[] =>
  text.split(/\r?\n/).map((line) => printable(line.replaceAll("\t", "  ")));

/** For a sentence that is to go on, or to get a full stop of its own. */
export const withoutStop = (text: string): string => text.replace(/\.$/, "");

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
