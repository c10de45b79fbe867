import fc from "fast-check";
import { expect } from "vitest";
import { damaged, holds, outcome, withstands } from "../../../test/support/fuzz.ts";
import { inventoryOf } from "../../engine/index.ts";
import { TercetError } from "../index.ts";
import { stateOf, withState } from "./state.ts";

const holding = (text) => ({ metadata: { uid: "a", annotations: { "tercet.dev/state": text } } });

withstands("the state", (text) => stateOf(holding(text)), [
  '{"version":1',
  ',"inventory":',
  "null",
  ...'{}[]",1'.split(""),
]);

const sound = {
  version: 1,
  uid: "a",
  inventory: { "/ConfigMap": ["shop"] },
  deployed: "a",
  operation: { id: "a", startedAt: "2026-01-01T00:00:00Z" },
  lastGood: 1,
  held: { fingerprint: "a", message: "a" },
  deletion: { attempt: 1, hooks: [{ name: "a" }] },
};

holds(
  "each part of a damaged state is whole or absent, and stays so when another is written",
  fc.property(damaged(sound), (stored) => {
    const application = holding(JSON.stringify(stored));
    const state = outcome(() => stateOf(application));
    if (state instanceof TercetError) {
      expect(stored.version).toBeGreaterThan(1);
      return;
    }
    const { inventory, operation = sound.operation, held = sound.held, deletion = sound.deletion } = state;
    const texts = [...Object.values(inventoryOf([], inventory)).flat(), operation.id, held.message];
    expect(texts.filter((text) => typeof text !== "string")).toEqual([]);
    expect(deletion.hooks.map((hook) => ({ ...hook }))).toEqual(deletion.hooks);
    expect(stateOf(withState(application, { lastGood: 2 }))).toMatchObject(
      JSON.parse(JSON.stringify({ ...state, version: undefined, lastGood: 2 })),
    );
  }),
);
