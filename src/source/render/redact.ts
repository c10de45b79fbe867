import { isObject, maskUrls, parseYamlDocuments, scrubber, stringAt } from "../../model/index.ts";
import { Scratch } from "../scratch.ts";

const SENSITIVE_KEY = /passw|passphrase|secret$|secrets$|token$|credential|[a-z_.-]key$|^auth$|dsn$/i;
const LARGEST_SEARCHED_FILE = 1024 * 1024;
const SECRET_DATA = new Set(["data", "stringData"]);

function collect(value: unknown, isSensitive: boolean, found: Set<string>): void {
  if (Array.isArray(value)) for (const item of value) collect(item, isSensitive, found);
  else if (isObject(value)) collectFields(value, isSensitive, found);
  else if (isSensitive && (typeof value === "string" || typeof value === "number")) found.add(String(value));
  else if (typeof value === "string" && /\n|^\s*[{[]/.test(value)) collectFromText(value, found);
}

function collectFields(object: Record<string, unknown>, isSensitive: boolean, found: Set<string>): void {
  // A Helm parameter or a variable has a name and a value; an operation of a JSON patch has a path and a value.
  const label = stringAt(object, "name") ?? stringAt(object, "path") ?? "";
  const namesSecret = SENSITIVE_KEY.test(label) || /^\/(?:data|stringData)\b/.test(label);
  for (const [key, value] of Object.entries(object)) {
    const holdsSecret =
      (SECRET_DATA.has(key) && object.kind !== "ConfigMap") ||
      (key === "value" && namesSecret) ||
      key === "literals" ||
      (SENSITIVE_KEY.test(key) && !(key === "secret" && isObject(value)));
    collect(value, isSensitive || holdsSecret, found);
  }
}

function collectFromText(text: string, found: Set<string>): void {
  try {
    for (const { value } of parseYamlDocuments(text, "")) if (typeof value === "object") collect(value, false, found);
  } catch {
    // What does not parse is judged line by line.
    const dataStart = text.search(/^[ \t]*(?:data|stringData):/m);
    for (const { 1: key = "", 2: value = "", index } of text.matchAll(/^[ \t]*([\w.-]+):[ \t]*["']?([^"'\n{]+)/gm)) {
      if (SENSITIVE_KEY.test(key) || (dataStart >= 0 && index > dataStart)) found.add(value);
    }
  }
}

/** The values in parsed data, or in YAML text, that are a Secret's or are named like a password. */
export function sensitiveValues(data: unknown): string[] {
  const found = new Set<string>();
  if (typeof data === "string") collectFromText(data, found);
  else collect(data, false, found);
  return [...found];
}

/** The same in the files that a tool was given, but for a chart's own. */
export async function sensitiveValuesIn(scratch: Scratch): Promise<string[]> {
  const found: string[][] = [];
  for await (const { name, content } of scratch.contents()) {
    const isData = !/\/templates\/|\.tgz$|schema\.json$/.test(name) && content.length <= LARGEST_SEARCHED_FILE;
    if (isData && !/^chart\/(?:.*\/)?values\.yaml$/.test(name)) found.push(sensitiveValues(content.toString()));
  }
  return found.flat();
}

/** Hides values in a program's message: plain, line by line, quoted and in base64. URLs lose their credentials. */
export function redact(message: string, values: Iterable<string>): string {
  const forms = [...values].flatMap((value) => [
    value,
    value.slice(value.indexOf("=") + 1),
    JSON.stringify(value).slice(1, -1),
    ...value.split("\n").map((line) => line.trim()),
    Buffer.from(value).toString("base64"),
  ]);
  return maskUrls(scrubber(forms, "***")(message).replace(/(:\/\/)[^\s/@]+@/g, "$1"));
}
