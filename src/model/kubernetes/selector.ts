import { TercetError } from "../errors.ts";
import { stringAt } from "../json/json.ts";

type Test = (labels: Readonly<Record<string, string>> | undefined) => boolean;

const PART = /((?:\([^()]*\)|[^,])*),/gy;
const EXISTS = /^(!?)\s*([\w./-]+)$/;
const EQUALS = /^([\w./-]+)\s*(!=|==?)\s*([\w.-]*)$/;
const AMONG = /^([\w./-]+)\s+(in|notin)\s*\(([\w\s.,-]*)\)$/;

function requirement(text: string): Test {
  const [, negated, name] = EXISTS.exec(text) ?? [];
  if (name) return (labels) => (stringAt(labels, name) === undefined) === Boolean(negated);
  const [, key, operator, list = ""] = EQUALS.exec(text) ?? AMONG.exec(text) ?? [];
  if (!key) {
    const forms = 'Write key, !key, key=value, key!=value, "key in (a,b)" or "key notin (a,b)".';
    throw new TercetError(`The selector cannot be read at ${JSON.stringify(text)}. ${forms}`);
  }
  const values = new Set<string | undefined>(list.split(",").map((value) => value.trim()));
  return (labels) => values.has(stringAt(labels, key)) !== (operator === "!=" || operator === "notin");
}

/** A label selector in kubectl's syntax. An empty one selects everything. */
export function labelSelector(text: string): Test {
  const tests = text.trim() ? Array.from(`${text},`.matchAll(PART), ([, part = ""]) => requirement(part.trim())) : [];
  return (labels) => tests.every((test) => test(labels));
}
