import { expect, test } from "vitest";
import { afterHealing, fights, healDueAt } from "./heals.ts";

const pending = (name: string, manager = "tuner") => ({
  key: { group: "", kind: "ConfigMap", namespace: "shop", name },
  prune: false,
  shared: false,
  drifted: [
    {
      path: "/data/a",
      label: "data.a",
      reason: "drifted",
      manager,
      ignoreEntry: { kind: "ConfigMap", name, jsonPointers: ["/data/a"] },
    },
  ],
});

/** Heals an object that drifts again at once, each time as early as allowed. */
function fight(rounds: number, drift = (_round: number) => pending("a")) {
  let [heals, now] = [new Map(), 0];
  const waits = Array.from({ length: rounds }, (_, round) => {
    const wait = healDueAt(heals, drift(round), now) - now;
    now += wait;
    heals = afterHealing(heals, [drift(round)], now);
    return wait / 1000;
  });
  return { waits, heals, now };
}

test("the wait grows to five minutes, for that object alone", () => {
  const { waits, heals, now } = fight(9);
  expect(waits).toEqual([0, 2, 6, 18, 54, 162, 300, 300, 300]);
  expect(healDueAt(heals, pending("other"), now)).toBe(now);
});

test("the wait decays while the object is left alone", () => {
  const { heals, now } = fight(9);
  const waitAfter = (minutes: number) => {
    const at = now + minutes * 60_000;
    return (healDueAt(afterHealing(heals, [pending("a")], at), pending("a"), at) - at) / 1000;
  };
  expect([waitAfter(30), waitAfter(60)]).toEqual([54, 2]);
});

test("the third change by one manager is a fight, which ends once the field stays healed", () => {
  const { heals, now } = fight(3);
  expect(fights(fight(1).heals, [pending("a")], 0)).toEqual([]);
  expect(fights(fight(2).heals, [pending("a")], 2000)).toMatchObject([
    { type: "FieldConflictWarning", message: expect.stringMatching(/tuner.*\/data\/a/) },
  ]);
  expect([fights(heals, [], now + 1000).length, fights(heals, [], now + 120_000).length]).toEqual([1, 0]);
});

test("edits by different managers are no fight", () => {
  const { heals, now } = fight(5, (round) => pending("a", `person-${round}`));
  expect(fights(heals, [pending("a", "person-5")], now)).toEqual([]);
});
