import { YAMLException } from "js-yaml";
import { overLimit } from "../limits.ts";
import type { FileContext } from "../yaml/expand.ts";
import { countLines, FileError } from "../yaml/fault.ts";
import { startLine } from "../yaml/locate.ts";
import type { Section } from "../yaml/split.ts";

const CONFLICT = "this line is a Git conflict marker. Finish the merge and remove the markers.";
const TAB = "this line is indented with a tab, which YAML forbids. Indent with spaces.";
const NO_BREAK = "this line has a no-break space, as text copied from a web page may. Type a plain space there.";

// The parser's own words may hold a piece of the file, so none of them is passed on.
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^unidentified alias/, 'an alias names no anchor above it in this document. Quote a value that starts with "*".'],
  [/\btag\b/i, 'a tag is malformed or does not fit its value. Quote a value that starts with "!".'],
  [/alias|anchor/, 'an anchor or alias is malformed. Quote a value that starts with "&" or "*".'],
  [/^tab /, TAB],
  [/null byte|printable|JSON character/, "the text holds a control character. Remove it, or save the file as UTF-8."],
  [/quoted scalar/, "a quote that opens on or above this line is never closed. Close it."],
  [/escape|hexadecimal/, "a backslash in double quotes starts no known escape. Double it, or use single quotes."],
  [
    /flow collection|node content/,
    "a comma or bracket is missing or extra, on or above this line. Check each { and [.",
  ],
  [/directive/, 'a directive is malformed. Quote a value that starts with "%".'],
  [
    /indentation/,
    'the indentation is wrong, or a value needs quotes. Align the line, and quote values that hold ": ".',
  ],
  [/mapping/, 'a key on or above this line lacks its ": ". Write "key: value".'],
];
const OTHER = 'this is not valid YAML or JSON. Check the indentation, colons and quotes here, and any missing "---".';

/** Git writes its markers at the start of a line. They are refused even where the file would still parse. */
export function refuseConflictMarkers(text: string, name: string): void {
  const marker = /(?:^|\n)(?:<{7}|>{7})(?: |\n|$)/.exec(text);
  if (marker) throw new FileError(name, countLines(text, marker.index + 1) + 1, CONFLICT);
}

/** Says in plain words why the parser refused a section. */
export function syntaxError(error: unknown, section: Section, { name, limits }: FileContext): FileError {
  if (error instanceof YAMLException ? error.reason.startsWith("nesting exceeded") : error instanceof RangeError) {
    return new FileError(name, startLine(section), overLimit("the document's nesting", limits, "nesting").message);
  }
  if (!(error instanceof YAMLException)) return new FileError(name, startLine(section), OTHER);
  const lines = section.text.trimEnd().split("\n");
  const at = Math.min(countLines(section.text, error.mark.position), lines.length - 1);
  const fault = (index: number, what: string): FileError => new FileError(name, section.firstLine + index, what);
  // The parser often notices a stray line only on the next one.
  for (const index of [at - 1, at]) {
    if (/^\s*(?:<{7}|={7}|>{7}|\|{7})(?: |$)/.test(lines[index] ?? "")) return fault(index, CONFLICT);
    if (/^[^"'#:]*[:-]\u00A0|^ *\u00A0/.test(lines[index] ?? "")) return fault(index, NO_BREAK);
  }
  const isJson = /^\s*[{[]/.test(section.text);
  if (!isJson && /^ *\t/.test(lines[at] ?? "")) return fault(at, TAB);
  if (/^\s*\{\{/.test(lines[at] ?? "")) return fault(at, "this line is a template. Render it, or leave the file out.");
  return fault(at, CAUSES.find(([reason]) => reason.test(error.reason))?.[1] ?? OTHER);
}
