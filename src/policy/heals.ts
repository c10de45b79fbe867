import {
  describeKey,
  type FieldReport,
  keyId,
  type ObjectKey,
  toYaml,
  type Warning,
  writeCondition,
} from "../model/index.ts";
import type { Heal, Heals, Pending } from "./situation.ts";

const FIRST_WAIT_MS = 2000;
const FACTOR = 3;
const LONGEST_WAIT_MS = 300_000;
/** Each such time with no heal takes the wait down one step. */
const DECAY_MS = 600_000;
const STEPS = 6;
/** A field is fought over when the same manager has changed it this many times in a row. */
const FIGHT = 3;
/** A fight is over when the field has stayed healed this long. */
const PEACE_MS = 120_000;

const countAt = (heal: Heal | undefined, now: number): number =>
  heal ? Math.max(0, heal.count - Math.floor((now - heal.at) / DECAY_MS)) : 0;

const culprit = ({ label, manager }: Pending["drifted"][number]): string => `${label} ${manager}`;

/** When an object may next be healed: at once, then after 2, 6, 18, 54, 162 and 300 s. */
export function healDueAt(heals: Heals | undefined, { key }: Pending, now: number): number {
  const heal = heals?.get(keyId(key));
  const count = countAt(heal, now);
  return heal && count > 0 ? heal.at + Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * FACTOR ** (count - 1)) : now;
}

export function afterHealing(heals: Heals, healed: readonly Pending[], now: number): Heals {
  const next = new Map([...heals].filter(([, heal]) => countAt(heal, now) > 0));
  for (const pending of healed) {
    const before = next.get(keyId(pending.key));
    const streaks = new Map(pending.drifted.map(culprit).map((id) => [id, (before?.streaks.get(id) ?? 0) + 1]));
    next.set(keyId(pending.key), { count: Math.min(STEPS, countAt(before, now) + 1), at: now, pending, streaks });
  }
  return next;
}

/** Names a field that two writers disagree on, and gives the entry that ends the dispute. */
export function conflictWarning(key: ObjectKey, field: FieldReport): Warning {
  const { path, manager, detail, ignoreEntry = {} } = field;
  const about = { object: describeKey(key), entry: toYaml({ ignoreDifferences: [ignoreEntry] }).trimEnd() };
  const message = writeCondition(
    detail === "autoscaled"
      ? { kind: "autoscaled", ...about, field: manager ? `${path} (manager ${manager})` : path }
      : { kind: "contested", ...about, field: path, manager: manager ?? "something" },
  );
  return { type: "FieldConflictWarning", message };
}

/** A warning for each field that another manager keeps changing back. */
export function fights(heals: Heals | undefined, pending: readonly Pending[], now: number): Warning[] {
  return [...(heals ?? [])].flatMap(([id, { at, pending: healed, streaks }]) => {
    const again = new Set(pending.find(({ key }) => keyId(key) === id)?.drifted.map(culprit));
    return healed.drifted
      .filter((field) => {
        const isBack = again.has(culprit(field));
        return (streaks.get(culprit(field)) ?? 0) + Number(isBack) >= FIGHT && (isBack || now - at < PEACE_MS);
      })
      .map((field) => conflictWarning(healed.key, field));
  });
}
