import fc from "fast-check";
import { holds } from "../../../test/support/fuzz.ts";
import { expect } from "vitest";
import { readCondition, writeCondition } from "./conditions.ts";
import { cutNote, withLogTail, withoutLogTail } from "./operation.ts";
import { DELETING, readWait, retryIn, writeWait } from "./waits.ts";
import { NOT_PRUNING, readResult, writeResult } from "./results.ts";

const one = fc.constantFrom;
const kind = (name: string, fields = {}) => fc.record({ kind: one(name), ...fields });
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const name = fc.stringMatching(/^[a-z][a-z\d.-]{0,12}$/);
const time = fc.date({ noInvalidDate: true }).map((date) => date.toISOString());
/** Text of others, with the punctuation and some of the words that the forms use themselves. */
const prose = fc
  .array(fc.oneof(name, one(":", ";", ",", ".", "\n", "(", ")", '"', "waiting for", "which", "Retry", "failed", "é")), {
    minLength: 1,
  })
  .map((words) => `It ${words.join(" ")} x`);

const object = { kind: one("Job", "Deployment"), name };
const objectWait = fc.oneof(
  fc.record({ for: one("health", "hook"), ...object, pod: optional(name), why: prose }),
  fc.record({
    for: one("deletion"),
    ...object,
    why: one(DELETING.itself, DELETING.earlier, `Service old ${DELETING.other}`),
  }),
);
const whose = { project: name, syncs: one("every", "automated") };
const closed = { ...whose, causes: prose, byHand: one("allowed", "blocked") };
const wait = fc.oneof(
  kind("wave", {
    phase: one("PreSync", "Sync", "PostDelete"),
    wave: fc.integer(),
    objects: fc.array(objectWait, { minLength: 1, maxLength: 3 }),
    more: fc.nat(),
  }),
  kind("confirmation", { question: prose, how: name.map((command) => `To confirm: ${command}`) }),
  kind("window", {
    window: fc.oneof(
      kind("wrong", { ...whose, fault: prose }),
      kind("endless", closed),
      kind("closed", { ...closed, until: time }),
    ),
  }),
  kind("application", {
    name,
    state: fc.oneof(
      ...["missing", "uncompared", "syncing", "behind"].map((each) => kind(each)),
      kind("unready", { sync: one("Synced", "Unknown"), health: one("Degraded", "Missing") }),
    ),
  }),
  kind("cluster", { why: prose }),
  kind("resume", { why: prose }),
);
const note = one("", cutNote(1, 2));

holds(
  "a wait is read as it was written",
  fc.property(fc.tuple(wait, note), ([each, end]) => {
    expect(readWait(writeWait(each) + end)).toEqual(each);
  }),
);

const retry = kind("retry", {
  failure: prose,
  next: optional(fc.record({ count: one("7", "1 of 5"), at: time, delay: one("5s", "1m30s") })),
});

holds(
  "a retry is read as it was written",
  fc.property(fc.tuple(retry, note), ([each, end]) => {
    expect(retryIn(writeWait(each) + end)).toEqual(each);
  }),
);

const revisions = fc.array(name, { minLength: 1, maxLength: 3 }).map((all) => all.join(", "));
const conflict = { object: name.map((each) => `Deployment shop/${each}`), field: name, entry: prose };
const condition = fc.oneof(
  ...["sync-failed", "sync-stopped"].map((each) => kind(each, { failure: prose })),
  ...["rolled-back-failed", "rolled-back-degraded"].map((each) =>
    kind(each, { bad: revisions, good: revisions, why: prose }),
  ),
  kind("empty-render", { fix: prose }),
  kind("autoscaled", conflict),
  kind("contested", { ...conflict, manager: name }),
);

holds(
  "a condition is read as it was written",
  fc.property(condition, (each) => {
    expect(readCondition(writeCondition(each))).toEqual(each);
  }),
);

const written = ["created", "configured", "unchanged", "refused"].map((each) => kind(each));
const kept = fc.oneof(kind("kept", { why: prose }), kind("kept", { why: one(NOT_PRUNING), cause: one("unasked") }));
const result = fc.oneof(
  fc.record({ action: one("apply", "hook"), outcome: optional(fc.oneof(...written, kind("taken", { by: name }))) }),
  fc.record({ action: one("prune"), ownWave: fc.integer(), outcome: optional(fc.oneof(kind("pruned"), kept)) }),
);

holds(
  "a result is read as it was written",
  fc.property(result, (each) => {
    const { message: _, ...read } = readResult({
      ...writeResult(each),
      hookType: each.action === "hook" ? "Sync" : undefined,
    });
    expect(read).toEqual(each);
  }),
);

holds(
  "the end of a log can be taken out again",
  fc.property(fc.tuple(prose, fc.array(prose.map((text) => text.replaceAll("\n", "")))), ([message, log]) => {
    const whole = withLogTail(message, log);
    expect([withoutLogTail(whole), JSON.parse(withoutLogTail(JSON.stringify(whole)))]).toEqual([message, message]);
  }),
);
