import { type Application, attempt, messageOf, TercetError, wasEndedByFreeze } from "../model/index.ts";
import {
  type Dict,
  evaluateCondition,
  evaluateExpression,
  type Expression,
  formatValue,
  parseExpression,
  withLookups,
} from "../template/index.ts";
import { builtInVerdict } from "./built-in/verdict.ts";
import { commitStatusVerdicts } from "./commit-statuses.ts";
import { evaluationOf, variablesOf } from "./messages/variables.ts";
import { hashOf, type RecordChanges, recordKey, type SentRecord } from "./record.ts";
import { entryIn, type NotificationSettings, type TriggerCondition } from "./settings.ts";
import { type Subscription, subscriptionsOf } from "./subscriptions.ts";
import type { NotificationDecision, Occasion, Verdict } from "./verdict.ts";

/** Whether the status still tells of the time before the last sync. */
export const isBehindSync = ({ status, metadata }: Application): boolean =>
  !metadata.deletionTimestamp && (status?.operationState?.finishedAt ?? "") > (status?.reconciledAt ?? "");

/** The parts of `a and b`, where each can stand alone. */
function clausesOf({ source }: Expression): Expression[] {
  const clauses: Expression[] = [];
  let open = "";
  for (const piece of source.split(/\s(?:and|&&)\s/)) {
    open = open ? `${open} and ${piece}` : piece;
    const clause = attempt(() => parseExpression(open));
    if (!clause) continue;
    clauses.push(clause);
    open = "";
  }
  return clauses;
}

/** Evaluates each condition once, however many subscribe to it. */
class Conditions {
  readonly #outcomes = new Map<TriggerCondition, { holds: boolean; oncePer: string }>();
  #variables: Dict | undefined;

  constructor(
    readonly settings: NotificationSettings,
    readonly occasion: Occasion,
  ) {}

  async verdict(
    condition: TriggerCondition,
    index: number,
    subscription: Subscription,
    record: SentRecord,
  ): Promise<Verdict> {
    const { when, oncePer: once, send } = condition;
    const outcome = this.#outcomes.get(condition) ?? {
      holds: await this.#run(evaluateCondition, when).catch(() => false),
      oncePer: once ? await this.#run(evaluateExpression, once).then(formatValue, () => "") : "",
    };
    this.#outcomes.set(condition, outcome);
    const { holds, oncePer } = outcome;
    const key = recordKey({ ...subscription, oncePer, index, hash: hashOf(when.source) });
    const base = { ...subscription, key, templates: send };
    if (holds) return { ...base, state: record.has(key) ? "told" : "due", adds: [key], drops: [] };
    return { ...base, state: "false", adds: [], drops: oncePer ? [] : [key], explain: () => this.#whyNot(when) };
  }

  #run<T>(evaluate: (...args: Parameters<typeof evaluateExpression>) => T, expression: Expression): Promise<T> {
    const { settings, occasion } = this;
    const variables = (this.#variables ??= variablesOf(settings, occasion, occasion.application));
    return withLookups(() => evaluate(expression, variables, evaluationOf(occasion)));
  }

  async #whyNot(when: Expression): Promise<string> {
    try {
      await this.#run(evaluateCondition, when);
    } catch (error) {
      return this.settings.scrub(`Its condition fails, which counts as false: ${messageOf(error)}`);
    }
    for (const clause of clausesOf(when))
      if (!(await this.#run(evaluateCondition, clause).catch(() => true)))
        return `This is false: ${clause.source.trim()}`;
    return `This is false: ${when.source.trim()}`;
  }
}

/** A sync that a freeze has ended is stored as Failed, and is only put off. No trigger should take it for a failure. */
function asTriggersSee(application: Application): Application {
  const { status } = application;
  if (!status?.operationState || !wasEndedByFreeze(application)) return application;
  return { ...application, status: { ...status, operationState: { ...status.operationState, phase: "Terminating" } } };
}

/** What the subscriptions of one set of settings call for. One whose trigger cannot be used gives an error. */
export async function verdictsOn(
  subscriptions: readonly Subscription[],
  settings: NotificationSettings,
  record: SentRecord,
  given: Occasion,
): Promise<(Verdict | TercetError)[]> {
  const occasion = { ...given, application: asTriggersSee(given.application) };
  const conditions = new Conditions(settings, occasion);
  const found: (Verdict | TercetError)[] = [];
  for (const subscription of subscriptions) {
    const trigger = entryIn(settings.triggers, "trigger", subscription.trigger);
    const placed = { ...subscription, namespace: settings.namespace };
    if (trigger instanceof TercetError) found.push(trigger);
    else if ("holds" in trigger) found.push(builtInVerdict(trigger, placed, record, occasion));
    else
      for (const [index, each] of trigger.entries()) found.push(await conditions.verdict(each, index, placed, record));
  }
  return found;
}

/** `all` are the home namespace's settings, and with self-service those of the Application's own. */
export async function decideNotifications(
  all: readonly NotificationSettings[],
  record: SentRecord,
  occasion: Occasion,
): Promise<NotificationDecision> {
  const statuses = commitStatusVerdicts(record, occasion);
  const verdicts: Verdict[] = [...statuses.verdicts];
  const faults = new Set(statuses.faults);
  // An annotation is read under both settings, and is meant for those that have its service and its trigger.
  const serves = ({ services, triggers }: NotificationSettings, { service, trigger }: Subscription): boolean =>
    services.has(service) && triggers.has(trigger);
  for (const settings of all) {
    const { subscriptions, faults: unread } = subscriptionsOf(settings, occasion.application, occasion.project);
    for (const { message, isShared } of settings.faults) if (isShared) faults.add(message);
    for (const fault of unread) faults.add(fault);
    const usable = subscriptions.filter((subscription) => {
      if (!serves(settings, subscription) && all.some((other) => serves(other, subscription))) return false;
      const service = entryIn(settings.services, "service", subscription.service);
      if (service instanceof TercetError) faults.add(service.message);
      return !(service instanceof TercetError);
    });
    for (const each of await verdictsOn(usable, settings, record, occasion)) {
      if (each instanceof TercetError) faults.add(each.message);
      else verdicts.push(each);
    }
  }
  return { verdicts, faults: [...faults] };
}

/** What the record needs without any message being sent. */
export function upkeepOf(verdicts: readonly Verdict[], record: SentRecord, now: number): RecordChanges {
  const changes = new Map<string, number | undefined>();
  for (const { state, adds, drops } of verdicts) {
    if (state !== "due") for (const key of drops) if (record.has(key)) changes.set(key, undefined);
    if (state === "told") for (const key of adds) if (!record.has(key)) changes.set(key, Math.floor(now / 1000));
  }
  return changes;
}

export const changesAfterSending = ({ adds, drops }: Verdict, now: number): RecordChanges =>
  new Map([
    ...drops.map((key) => [key, undefined] as const),
    ...adds.map((key) => [key, Math.floor(now / 1000)] as const),
  ]);
