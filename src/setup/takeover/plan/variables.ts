// Reads what a container is told: its variables, wherever they come from, and its flags.
import { dataOf } from "../../../home/index.ts";
import { type JsonObject, objectsAt, stringAt } from "../../../model/index.ts";
import { type Found, named, type Part, wordsOf } from "../found.ts";

export interface Variable {
  /** Gives another container the same variable, with no Secret's value in it. */
  readonly entry: JsonObject;
  /** Absent where it is not set, or comes from the pod's own fields. */
  readonly value?: string;
  readonly isSecret: boolean;
}

const SOURCES = [
  { kind: "ConfigMap", whole: "configMapRef", one: "configMapKeyRef" },
  { kind: "Secret", whole: "secretRef", one: "secretKeyRef" },
];

function resolved(found: Found, entry: JsonObject): Variable {
  for (const { kind, one } of SOURCES) {
    const [name, key] = ["name", "key"].map((field) => stringAt(entry, "valueFrom", one, field));
    if (name && key) return { entry, value: dataOf(named(found, kind, name))[key], isSecret: kind === "Secret" };
  }
  return { entry, value: stringAt(entry, "value"), isSecret: false };
}

export function variablesOf(found: Found, { container }: Part): Map<string, Variable> {
  const imported = objectsAt(container, "envFrom").flatMap((source) =>
    SOURCES.flatMap(({ kind, whole, one }) => {
      const name = stringAt(source, whole, "name") ?? "";
      return Object.keys(dataOf(named(found, kind, name))).map((key) => ({
        name: `${stringAt(source, "prefix") ?? ""}${key}`,
        valueFrom: { [one]: { name, key } },
      }));
    }),
  );
  const variables = new Map<string, Variable>();
  for (const entry of [...imported, ...objectsAt(container, "env")]) {
    const [name, variable] = [stringAt(entry, "name") ?? "", resolved(found, entry)];
    // An optional key that is absent leaves an earlier value standing.
    if (variable.value !== undefined || !variables.has(name)) variables.set(name, variable);
  }
  return variables;
}

/** Every value that a flag is given. A switch takes one only after `=`. */
export function flagValues({ container }: Part, flag: string, isSwitch = false): string[] {
  const words = wordsOf(container);
  return words.flatMap((word, at) => {
    if (word === `--${flag}`) return isSwitch ? "true" : (words[at + 1] ?? []);
    return word.startsWith(`--${flag}=`) ? word.slice(flag.length + 3) : [];
  });
}

/** Fills in `$(NAME)`, as the kubelet does. */
export function expanded(text: string, variables: ReadonlyMap<string, Variable>): Omit<Variable, "entry"> {
  let isSecret = false;
  const value = text.replace(/\$\((\w+)\)/g, (whole, name: string) => {
    isSecret ||= Boolean(variables.get(name)?.isSecret);
    return variables.get(name)?.value ?? whole;
  });
  return { value, isSecret };
}
