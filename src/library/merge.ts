import * as z from "zod";
import {
  confirmed,
  type Decision,
  differs,
  fieldReport,
  maskFor,
  predict,
  predictedObject,
  prepare,
  settledBySchema,
} from "../diff/index.ts";
import {
  ANNOTATION,
  DEFAULT_SETTINGS,
  type FieldSchema,
  gvkOf,
  type JsonObject,
  type KubeObject,
  keyOf,
  objectsAt,
  own,
  schemaOfCrd,
  schemasOfDocument,
  stringAt,
  stringifyJson,
  TercetError,
  toPointer,
  valueAt,
  type Warning,
  withAnnotations,
} from "../model/index.ts";
import { dataOf, objectOf, optionsOf, plain } from "./input.ts";
import type * as Public from "./public.d.ts";

const anything = z.unknown().optional();
const STATES = { desired: anything, live: anything, lastApplied: anything };
const OPTIONS = { schema: anything, explain: z.boolean().optional() };

function schemaFor(object: KubeObject, given: unknown): FieldSchema {
  const { group, version, kind } = gvkOf(object);
  const source = dataOf(given, "schema");
  const isItsCrd = stringAt(source, "spec", "group") === group && stringAt(source, "spec", "names", "kind") === kind;
  const isItsDocument = Object.values(valueAt(source, "components", "schemas") ?? {})
    .flatMap((node) => objectsAt(node, "x-kubernetes-group-version-kind"))
    .some((each) => (own(each, "group") ?? "") === group && each.version === version && each.kind === kind);
  const schema = isItsCrd
    ? schemaOfCrd(source as KubeObject, version)
    : isItsDocument && schemasOfDocument(source).get(kind);
  if (schema) return schema;
  const path = `/openapi/v3/${group ? "apis" : "api"}/${object.apiVersion}`;
  throw new TercetError(
    `schema does not describe ${kind} of ${object.apiVersion}. Give its CRD, or the API's ${path}.`,
  );
}

/** Another state of the live object. Fields move between API versions, so those must agree too. */
function stateOf(given: unknown, state: string, live: KubeObject): KubeObject {
  const object = objectOf(given, state);
  const describe = ({ apiVersion, kind, metadata }: KubeObject): string =>
    `${kind} "${metadata.name ?? ""}" of ${apiVersion}`;
  if (describe(object) === describe(live)) return object;
  throw new TercetError(`${state} is ${describe(object)}, but live is ${describe(live)}. Give states of one object.`);
}

const concernsList = ({ site }: Decision): boolean =>
  Array.isArray(site.live) || site.address.some((step) => typeof step !== "string");

const NO_SCHEMA: Warning = {
  type: "MissingSchemaWarning",
  message: "Without a schema a list is replaced whole, with the items that others added. Give the option schema.",
};

export const merge: typeof Public.merge = (givenStates, givenOptions = {}) => {
  const states = optionsOf(givenStates, STATES, "states for merge");
  const options = optionsOf(givenOptions, OPTIONS, "options for merge");
  const live = objectOf(states.live, "live");
  const schema = options.schema === undefined ? undefined : schemaFor(live, options.schema);
  const { object: desired, unknown } = prepare(stateOf(states.desired, "desired", live), schema);
  const record = states.lastApplied === undefined ? undefined : stateOf(states.lastApplied, "lastApplied", live);
  const recorded = record ? withAnnotations(live, { [ANNOTATION.lastApplied]: stringifyJson(record) }) : live;

  const prediction = predict({ desired, schema }, recorded);
  const decisions = confirmed(prediction, settledBySchema(prediction));
  const isOutOfSync = decisions.some(differs);
  const merged = isOutOfSync ? predictedObject({ ...prediction, live }) : live;
  const mask = maskFor([desired, live, recorded], DEFAULT_SETTINGS);
  return plain({
    status: isOutOfSync ? "OutOfSync" : "Synced",
    fields: decisions
      .filter((decision) => options.explain || differs(decision))
      .map((decision) => fieldReport(keyOf(live), decision, mask)),
    merged: mask.value([], merged as JsonObject) as JsonObject,
    warnings: [
      ...(!schema && decisions.filter(differs).some(concernsList) ? [NO_SCHEMA] : []),
      ...unknown.map(({ path, hint }) => ({
        type: "UnknownFieldWarning",
        message: `${toPointer(path)} is not in the schema, and is left out.${hint}`,
      })),
    ],
  });
};
