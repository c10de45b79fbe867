import { revisionsOf } from "../../sync/index.ts";
import { keysOf, recordKey, type SentRecord } from "../record.ts";
import type { Subscription } from "../subscriptions.ts";
import { isNews, type Occasion, type Verdict } from "../verdict.ts";
import type { BuiltInTrigger } from "./triggers.ts";

const NIL = "<nil>";

/**
 * It accepts the keys of any version of Argo CD's catalog, and leaves those of the present one. With several sources, and
 * in old versions, the catalog's keys name no revision: such a key stands for the present one until a key names another.
 */
export function builtInVerdict(
  trigger: BuiltInTrigger,
  subscription: Subscription & { namespace?: string },
  record: SentRecord,
  { application, now }: Occasion,
): Verdict {
  const result = application.status?.operationState?.syncResult;
  const theirs = trigger.oncePer?.(application) ?? result?.revision ?? NIL;
  const revisions = trigger.oncePer ? theirs : (revisionsOf(result)?.join(",") ?? theirs);
  const anew = trigger.startsAnew?.(application);
  const ours = anew ? `${revisions}@${anew}` : revisions;
  const keyFor = (oncePer: string): string => recordKey({ ...subscription, oncePer, hash: trigger.hash });
  const isOfSelfService = (oncePer: string): boolean => oncePer.endsWith(`:${application.metadata.namespace}`);
  const found = keysOf(record, subscription).filter(({ oncePer }) => !isOfSelfService(oncePer));
  const vague = found.filter(({ oncePer }) => oncePer === "" || oncePer === NIL);
  const base = { ...subscription, key: keyFor(ours), templates: [trigger.template] };

  const holding = trigger.holds(application);
  if (!holding) {
    const ended = trigger.isOver?.(application) ? found : vague.filter(({ oncePer }) => !oncePer && !trigger.isOver);
    const explain = async (): Promise<string> => `It fires when ${trigger.firesWhen}.`;
    return { ...base, state: "false", adds: [], drops: ended.map(({ key }) => key), explain };
  }
  // `<nil>` is also what a state before the first sync leaves, and that is no word on a sync of one source.
  const standsIn = vague.length === found.length && vague.some(({ oncePer }) => oncePer === "" || oncePer === theirs);
  const isTold = (standsIn && !anew) || found.some(({ oncePer }) => oncePer === ours);
  const state = isTold ? "told" : isNews(holding.since, subscription, record, now) ? "due" : "old";
  const adds = [...new Set([ours, revisions, theirs])].map(keyFor);
  const drops = anew ? found.map(({ key }) => key).filter((key) => !adds.includes(key)) : [];
  return { ...base, state, adds, drops };
}
