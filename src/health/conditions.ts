import { type HealthStatus, type KubeObject, numberAt, objectsAt, stringAt, valueAt } from "../model/index.ts";

export interface Health {
  readonly status: HealthStatus;
  readonly message?: string;
  /** A user's script gave no status. That holds up a wave, but does not lower the application's health. */
  readonly undecided?: true;
}

export type Rule = (object: KubeObject) => Health;
/** Rules by `group/Kind`, as `kindId` writes it. */
export type Rules = Readonly<Record<string, Rule>>;

export const verdict = (status: HealthStatus, message?: string): Health => (message ? { status, message } : { status });

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
  readonly observedGeneration: number | undefined;
}

/** The `conditions` of a status, or of a part of one such as a listener. */
export const conditionsIn = (holder: unknown): Condition[] =>
  objectsAt(holder, "conditions").map((condition) => ({
    type: stringAt(condition, "type") ?? "",
    status: stringAt(condition, "status") ?? "",
    reason: stringAt(condition, "reason") ?? "",
    message: stringAt(condition, "message") ?? "",
    observedGeneration: numberAt(condition, "observedGeneration"),
  }));

export const conditionsOf = (object: KubeObject): Condition[] => conditionsIn(object.status);

export type Test = (condition: Condition) => boolean;

export const is =
  (type: string, status: "True" | "False" | "Unknown"): Test =>
  (condition) =>
    condition.type === type && condition.status === status;

export const notTrue =
  (type: string): Test =>
  (condition) =>
    condition.type === type && condition.status !== "True";

/** A condition of this type with one of these reasons, whatever its status. */
export const because =
  (type: string, ...reasons: string[]): Test =>
  (condition) =>
    condition.type === type && reasons.includes(condition.reason);

export const present =
  (type: string): Test =>
  (condition) =>
    condition.type === type;

export const describeCondition = ({ type, status, reason, message }: Condition): string =>
  message || `${type} is ${status}${reason ? ` (${reason})` : ""}`;

export type Clause = readonly [Test, HealthStatus];

/** The verdict of the first clause that any condition meets, with that condition's message. */
export function decide(conditions: readonly Condition[], ...clauses: Clause[]): Health | undefined {
  for (const [test, status] of clauses) {
    const condition = conditions.find(test);
    if (condition) return verdict(status, describeCondition(condition));
  }
  return undefined;
}

/** The verdict of the first condition that meets any clause. */
export const decideInListOrder = (conditions: readonly Condition[], ...clauses: Clause[]): Health | undefined =>
  conditions.map((condition) => decide([condition], ...clauses)).find(Boolean);

/** Progressing, with what the controller has said so far. */
export function waiting(conditions: readonly Condition[] = []): Health {
  if (conditions.length === 0) return verdict("Progressing", "Its controller has not reported on it yet");
  return (
    decide(conditions, [notTrue("Ready"), "Progressing"], [({ status }) => status !== "True", "Progressing"]) ??
    verdict("Progressing", "Its controller has not reported it ready yet")
  );
}

/** As `decide`, and Progressing where no clause is met. */
export const decideOrWait = (conditions: readonly Condition[], ...clauses: Clause[]): Health =>
  decide(conditions, ...clauses) ?? waiting(conditions);

/** A rule that looks only at `status.conditions`. */
export const byConditions =
  (...clauses: Clause[]): Rule =>
  (object) =>
    decideOrWait(conditionsOf(object), ...clauses);

/** The status whose list holds this phase; Unknown if none does. */
export function statusOfPhase(phases: Partial<Record<HealthStatus, readonly string[]>>, phase: string): HealthStatus {
  return (Object.keys(phases) as HealthStatus[]).find((status) => phases[status]?.includes(phase)) ?? "Unknown";
}

/** A rule that looks only at `status.phase`. An absent phase is the empty string. */
export const byPhase =
  (phases: Partial<Record<HealthStatus, readonly string[]>>): Rule =>
  (object) => {
    const phase = stringAt(object, "status", "phase") ?? "";
    const message = stringAt(object, "status", "message") || (phase ? `Its phase is ${phase}` : "It has no phase yet");
    return verdict(statusOfPhase(phases, phase), message);
  };

export const sameRule = (group: string, kinds: readonly string[], rule: Rule): Rules =>
  Object.fromEntries(kinds.map((kind) => [`${group}/${kind}`, rule]));

export const NOT_OBSERVED: Health = verdict("Progressing", "Its controller has not seen the latest change yet");

/** A generation, which some controllers write as a string. */
export function generationAt(root: unknown, ...path: string[]): number | undefined {
  const value = valueAt(root, ...path);
  return typeof value === "string" && /^\d+$/.test(value) ? Number(value) : numberAt(value);
}

export const isFromOtherGeneration = (object: KubeObject, { observedGeneration }: Condition): boolean =>
  observedGeneration !== undefined &&
  object.metadata.generation !== undefined &&
  observedGeneration !== object.metadata.generation;

/** Whether an object's status speaks of its present generation. */
export function statusLag(object: KubeObject): "current" | "stale" | "unknown" {
  const { generation } = object.metadata;
  const observed = generationAt(object, "status", "observedGeneration") ?? observedByConditions(object);
  // A number above the generation is a hash, or a status restored from another object's backup.
  if (generation === undefined || observed === undefined || observed > generation) return "unknown";
  return observed === generation ? "current" : "stale";
}

/** `Ready` speaks for the rest. Without it the newest counts, as controllers leave old conditions untouched. */
function observedByConditions(object: KubeObject): number | undefined {
  const conditions = conditionsOf(object);
  const ready = conditions.find(({ type }) => type === "Ready")?.observedGeneration;
  const generations = conditions.flatMap(({ observedGeneration }) => observedGeneration ?? []);
  return ready ?? generations.sort((a, b) => b - a)[0];
}
