// The parts of which the rules for operators' kinds are made. A path is written with dots, as in `status.phase`.
import { type HealthStatus, type KubeObject, numberAt, objectsAt, stringAt, valueAt } from "../model/index.ts";
import {
  type Clause,
  conditionsOf,
  decide,
  type Health,
  is,
  isFromOtherGeneration,
  NOT_OBSERVED,
  type Rule,
  statusLag,
  type Test,
  verdict,
  waiting,
} from "./conditions.ts";
import { shortOf } from "./workloads.ts";

/** A part of a rule. It gives nothing where it leaves the verdict to the next. */
export type Check = (object: KubeObject) => Health | undefined;

/** The verdict of the first check that gives one. Without any, the object is Progressing. */
export const firstOf =
  (...checks: Check[]): Rule =>
  (object) => {
    for (const check of checks) {
      const health = check(object);
      if (health) return health;
    }
    return waiting(conditionsOf(object));
  };

export const when =
  (...clauses: Clause[]): Check =>
  (object) =>
    decide(conditionsOf(object), ...clauses);

export const trueOrFalse = (type: string): Clause[] => [
  [is(type, "True"), "Healthy"],
  [is(type, "False"), "Degraded"],
];

/** The commonest rule of all. */
export const ready: Rule = firstOf(when(...trueOrFalse("Ready")));

/** A condition of any type. */
export const anyThatIs =
  (status: "True" | "False" | "Unknown"): Test =>
  (condition) =>
    condition.status === status;

export const both =
  (first: Test, second: Test): Test =>
  (condition) =>
    first(condition) && second(condition);

/** Conditions that each stand for one status while they are True. */
export const whileTrue = (types: Readonly<Record<string, HealthStatus>>): Check =>
  when(...Object.entries(types).map(([type, status]): Clause => [is(type, "True"), status]));

type States = Partial<Record<HealthStatus, readonly (string | RegExp)[]>>;

const EXPLANATIONS = ["message", "reason", "errorMessage", "errorDescription", "description"];

/** The status whose list holds this value, or `otherwise`. An absent or empty value decides nothing. */
export function stateIn(holder: unknown, path: string, states: States, otherwise?: HealthStatus): Health | undefined {
  const steps = path.split(".");
  const value = valueAt(holder, ...steps);
  if (value === undefined || value === "" || typeof value === "object") return undefined;
  const text = String(value);
  const fits = (each: string | RegExp): boolean => (typeof each === "string" ? each === text : each.test(text));
  const status = (Object.keys(states) as HealthStatus[]).find((each) => states[each]?.some(fits)) ?? otherwise;
  const explanation = EXPLANATIONS.map((key) => stringAt(holder, ...steps.slice(0, -1), key)).find(Boolean);
  return status && verdict(status, `Its ${path} is ${text}${explanation ? `: ${explanation}` : ""}`);
}

export const state =
  (path: string, states: States, otherwise?: HealthStatus): Check =>
  (object) =>
    stateIn(object, path, states, otherwise);

/** A rule that looks at one field. A value that is not listed is Progressing, unless `otherwise` is given. */
export const byState = (path: string, states: States, otherwise: HealthStatus = "Progressing"): Rule =>
  firstOf(state(path, states, otherwise));

/** The first verdict that an item of a list gives. */
export const anyItem =
  (list: string, field: string, states: States): Check =>
  (object) =>
    objectsAt(object, ...list.split("."))
      .map((item) => stateIn(item, field, states))
      .find(Boolean);

export const suspendedBy = (path: string): Check => state(path, { Suspended: ["true"] });

/** Healthy once the controller has put something in this field. It stands last, after the checks for faults. */
export const healthyWith =
  (path: string): Check =>
  (object) => {
    const value = valueAt(object, ...path.split(".")) ?? {};
    return typeof value === "object" && Object.keys(value).length === 0 ? undefined : verdict("Healthy");
  };

export const healthy: Check = () => verdict("Healthy");

/** Progressing while the status speaks of an earlier generation. */
export const observed: Check = (object) => (statusLag(object) === "stale" ? NOT_OBSERVED : undefined);

/** The same for a controller that notes the generation in one condition. */
export const observedIn =
  (type: string): Check =>
  (object) =>
    conditionsOf(object).some((each) => each.type === type && isFromOtherGeneration(object, each))
      ? NOT_OBSERVED
      : undefined;

export const count = (object: KubeObject, path: string): number => numberAt(object, ...path.split(".")) ?? 0;

/** Progressing while the first counter is below the second. */
export const pods =
  (have: string, want: string, word: string): Check =>
  (object) =>
    shortOf(count(object, have), count(object, want), word);
