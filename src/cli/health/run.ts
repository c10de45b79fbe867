import { assessHealth } from "../../engine/index.ts";
import {
  decodeText,
  DEFAULT_SETTINGS,
  type HealthReport,
  isObject,
  type Json,
  type KubeObject,
  type Limits,
  parseYamlDocuments,
  readManifests,
  readSettings,
  type Settings,
  stringAt,
  TercetError,
} from "../../model/index.ts";
import { Scripts } from "../../scripts/index.ts";
import { fileLabel, readInput } from "../application-file.ts";
import { printedAsData, table } from "../output/data.ts";

export interface HealthFlags {
  readonly file: readonly string[];
  readonly output: "text" | "json";
  readonly settings?: string;
}

export async function health(flags: HealthFlags): Promise<void> {
  const settings = flags.settings === undefined ? DEFAULT_SETTINGS : await savedSettings(flags.settings);
  const objects = (await Promise.all(flags.file.map((file) => savedObjects(file, settings.limits)))).flat();
  const scripts = new Scripts();
  const judge = async (object: KubeObject): Promise<HealthReport> => {
    const { status = null, message = "" } = (await assessHealth(object, settings, scripts)) ?? {};
    const [namespace = "", name = ""] = ["namespace", "name"].map((key) => stringAt(object.metadata, key));
    return { kind: object.kind, namespace, name, status, message };
  };
  const verdicts = await Promise.all(objects.map(judge)).finally(() => scripts.close());
  if (!printedAsData(verdicts, flags.output)) process.stdout.write(tableOf(verdicts));
}

async function savedSettings(file: string): Promise<Settings> {
  const maps = readManifests(await readInput(file), fileLabel(file)).filter(
    ({ object }) => object.kind === "ConfigMap",
  );
  const found = maps.length === 1 ? maps[0] : maps.find(({ object }) => object.metadata.name === "argocd-cm");
  if (!found) {
    const fix = "Save it with: kubectl -n argocd get configmap argocd-cm -o yaml";
    throw new TercetError(`${fileLabel(file)} holds no ConfigMap argocd-cm. ${fix}`);
  }
  const entries = Object.entries(isObject(found.object.data) ? found.object.data : {});
  const asText = (value: Json | undefined): string => (typeof value === "object" ? "" : String(value));
  const nested = entries.find(([, value]) => typeof value === "object" && value !== null);
  if (nested) throw new TercetError(`${fileLabel(file)}: ${nested[0]} is not text. Write "|" after the key's colon.`);
  return readSettings(Object.fromEntries(entries.map(([key, value]) => [key, asText(value)])));
}

/** Nothing is applied from these files, so unlike a manifest an object may be trimmed down to its type and status. */
async function savedObjects(file: string, limits: Limits): Promise<KubeObject[]> {
  const name = fileLabel(file);
  const documents = parseYamlDocuments(decodeText(await readInput(file), name), name, limits);
  if (documents.length === 0) throw new TercetError(`${name} holds no objects. Save some with: kubectl get … -o yaml`);
  return documents.flatMap(({ value, line }) => objectsIn(value, `${name}:${line}`));
}

function objectsIn(value: Json, place: string): KubeObject[] {
  if (Array.isArray(value)) return value.flatMap((item) => objectsIn(item, place));
  const [apiVersion, kind] = [stringAt(value, "apiVersion"), stringAt(value, "kind")];
  if (!isObject(value) || !apiVersion || !kind) {
    throw new TercetError(`${place}: this is not a Kubernetes object. Give it an apiVersion and a kind.`);
  }
  if (!kind.endsWith("List") || !Array.isArray(value.items)) {
    return [{ ...value, apiVersion, kind, metadata: isObject(value.metadata) ? value.metadata : {} }];
  }
  // The API server leaves the type out of the items of a PodList and its like.
  const type = { apiVersion, kind: kind.replace(/List$/, "") };
  return value.items.flatMap((item) => objectsIn(isObject(item) ? { ...type, ...item } : item, place));
}

function tableOf(verdicts: readonly HealthReport[]): string {
  const cells = ({ kind, namespace, name, status, message }: HealthReport): string[] =>
    [kind, namespace ? `${namespace}/${name}` : name, status ?? "-", status ? message : "This kind has no health rule"]
      // Text from a cluster must not break the table or steer the terminal.
      .map((cell) => cell.replace(/\p{Cc}+/gu, " "));
  return table([["KIND", "NAME", "HEALTH", "MESSAGE"], ...verdicts.map(cells)]);
}
