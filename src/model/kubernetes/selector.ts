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

export interface Selector {
  readonly matchLabels?: Readonly<Record<string, string>> | null;
  readonly matchExpressions?: readonly { key: string; operator: string; values?: readonly string[] | null }[] | null;
}

export const isEmptySelector = ({ matchLabels, matchExpressions }: Selector = {}): boolean =>
  Object.keys(matchLabels ?? {}).length === 0 && !matchExpressions?.length;

const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"];

/** A label selector as manifests write it. It throws for one that Kubernetes would refuse. */
export function selectorTest({ matchLabels, matchExpressions }: Selector = {}): Test {
  const equal = Object.entries(matchLabels ?? {}).map(([key, value]) => ({ key, operator: "In", values: [value] }));
  const tests = [...equal, ...(matchExpressions ?? [])].map(({ key, operator, values }): Test => {
    const takesValues = operator.endsWith("In");
    if (!OPERATORS.includes(operator))
      throw new TercetError(`The selector has the operator "${operator}". Use one of: ${OPERATORS.join(", ")}.`);
    if (takesValues !== Boolean(values?.length))
      throw new TercetError(`The selector's ${operator} for "${key}" ${takesValues ? "needs" : "takes no"} values.`);
    return (labels) => {
      const value = stringAt(labels, key);
      const isFound = value !== undefined && (!takesValues || Boolean(values?.includes(value)));
      return isFound === (operator === "In" || operator === "Exists");
    };
  });
  return (labels) => tests.every((test) => test(labels));
}
