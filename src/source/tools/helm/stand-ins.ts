/** What replaces a call: `head` takes the function's place, and `tail` follows its arguments. */
interface StandIn {
  readonly head: string;
  readonly tail?: string;
}

// Strings are in backticks, which mean nothing to the YAML that a template may stand in.
const BLANKS: StandIn = { head: "printf `%[2]*[1]s` `_`", tail: " | replace ` ` `_`" };
/** For a string that may hold underscores of its own. */
const TILDES = { head: "printf `%[2]*[1]s` `~`", tail: " | replace ` ` `~`" };
const DIGEST: StandIn = { head: "list", tail: " | toJson | sha256sum" };
const CERTIFICATE: StandIn = { head: "list", tail: `${DIGEST.tail} | dict \`Key\` \`key\` \`Cert\`` };

const each = (names: string, standIn: StandIn): [string, StandIn][] => names.split(" ").map((name) => [name, standIn]);

/** For each function whose result varies, one that always gives the same for the same arguments. */
const STAND_INS = new Map<string, StandIn>([
  ...each("randAlphaNum randAlpha randNumeric", BLANKS),
  ["randAscii", TILDES],
  ...each("randBytes genPrivateKey htpasswd bcrypt encryptAES", DIGEST),
  ...each("genCA genSelfSignedCert genSignedCert", CERTIFICATE),
  ...each("genCAWithKey genSelfSignedCertWithKey genSignedCertWithKey", CERTIFICATE),
  ["uuidv4", { head: "(repeat 36 `_`)" }],
  // The upper bound is the one number that the real function never gives.
  ["randInt", { head: "max", tail: " | int" }],
  ["shuffle", { head: "len", tail: ` | ${TILDES.head}${TILDES.tail}` }],
  ["now", { head: "(toDate `2006-01-02T15:04:05.0` `2001-02-03T04:05:06.7`)" }],
  ["ago", DIGEST],
  // These two have no fixed order.
  ["keys", { head: "keys", tail: " | sortAlpha" }],
  ["values", { head: "include `tercet.values`", tail: " | fromJsonArray" }],
]);

/** The template that the stand-in for `values` includes. A range over a map goes by its sorted keys. */
export const HELPERS =
  '{{- define "tercet.values" }}{{ $all := list }}{{ range . }}{{ $all = append $all . }}{{ end }}{{ toJson $all }}{{ end -}}';

/** Strings, first as YAML escapes them; the end of an action; a name with its fields; any other character. */
const TOKEN = /\\"(?:(?!\\").)*\\"|"(?:\\.|[^"\\\n])*"|`[^`]*`|(?:\s-)?\}\}|[\w.$]+|[^]/y;
/** Text that only looks like the start of an action is given up after this many tokens. */
const LONGEST_ACTION = 5000;

/** The action at `start` with its calls replaced, and where it ends. Nothing if it does not end. */
function actionAt(
  text: string,
  start: number,
  standIns: ReadonlyMap<string, StandIn>,
): { replaced: string; end: number } | undefined {
  const tails: string[] = [""];
  let [replaced, at, rendersStrings] = ["", start, false];
  const endCommand = (): string => tails.splice(-1, 1, "").join("");
  for (let count = 0; at < text.length && count < LONGEST_ACTION; count++) {
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(text)?.[0] ?? "";
    at += token.length;
    if (/^(?:\s-)?\}\}$/.test(token)) return { replaced: replaced + endCommand() + token, end: at };
    if (token === "|" || token === ")") replaced += endCommand();
    if (token === "(") tails.push("");
    if (token === ")" && tails.length > 1) tails.pop();
    rendersStrings ||= token === "tpl";
    const [name = ""] = token.split(".");
    const standIn = standIns.get(name);
    if (standIn?.tail) tails.splice(-1, 1, standIn.tail);
    if (standIn) replaced += standIn.head + token.slice(name.length);
    else replaced += rendersStrings && token.startsWith('"') ? withStandIns(token, undefined, standIns) : token;
  }
  return undefined;
}

/** Template text in which nothing is left to chance or to the clock. `originals` collects each action that was changed. */
export function withStandIns(
  text: string,
  originals = new Map<string, string>(),
  standIns: ReadonlyMap<string, StandIn> = STAND_INS,
): string {
  let [result, copied] = ["", 0];
  for (let start = text.indexOf("{{"); start >= 0; ) {
    const isComment = /^\{\{(?:-\s+)?\/\*/.test(text.slice(start, start + 16));
    const action = isComment ? undefined : actionAt(text, start, standIns);
    const end = action?.end ?? Math.max(start + 2, isComment ? text.indexOf("*/", start) : 0);
    if (action && action.replaced !== text.slice(start, end)) {
      originals.set(action.replaced, text.slice(start, end));
      result += text.slice(copied, start) + action.replaced;
      copied = end;
    }
    start = text.indexOf("{{", end);
  }
  return result + text.slice(copied);
}
