import { setImmediate as settled } from "node:timers/promises";
import { expect, test } from "vitest";
import { Undelivered } from "../../delivery/index.ts";
import { ANNOTATION } from "../../model/index.ts";
import { silentLog } from "../../platform/index.ts";
import { ArgoNotifier } from "./argo.ts";
import { Outbox } from "./outbox.ts";

function outboxWith(fault: (item: string, waited: number) => Error | undefined) {
  const [sent, lost, waits]: [string[], string[], number[]] = [[], [], []];
  let [now, timer]: [number, (() => void) | undefined] = [0, undefined];
  const after = (ms: number, callback: () => void) => {
    timer = () => {
      [now, timer] = [now + ms, undefined];
      waits.push(ms);
      callback();
    };
    return () => void (timer = undefined);
  };
  async function send(item: string) {
    const error = fault(item, waits.length);
    if (error) throw error;
    sent.push(item);
  }
  const outbox = new Outbox<string>(
    { now: () => now, after },
    { send, onLost: (item) => lost.push(item), onChange() {} },
  );
  async function run(...items: string[]) {
    for (const item of items) outbox.add(item, item);
    for (await settled(); !outbox.isIdle; await settled()) timer?.();
    return { sent, lost, waits };
  }
  return run;
}

test("messages wait out an outage with growing pauses, and go once and in order", async () => {
  const { sent, waits } = await outboxWith((_item, waited) => (waited < 6 ? new Undelivered("") : undefined))(
    "a",
    "b",
    "a",
  );
  expect(sent).toEqual(["a", "b"]);
  expect(waits.map((ms, index) => ms >= 500 * 2 ** index && ms <= 1000 * 2 ** index)).toEqual(Array(6).fill(true));
});

test("it waits as long as the service has asked", async () => {
  const { waits } = await outboxWith((_item, waited) => (waited === 0 ? new Undelivered("", 90_000) : undefined))("a");
  expect(waits).toEqual([90_000]);
});

test.each([new Error("refused"), new Undelivered("500")])(
  "a message that always fails holds up no other, and ends: %s",
  async (error) => {
    expect(await outboxWith((item) => (item === "a" ? error : undefined))("a", "b")).toMatchObject({
      sent: ["b"],
      lost: ["a"],
    });
  },
);

test("a message is left to a controller that has written the record, until it stays silent", () => {
  const argo = new ArgoNotifier(() => false, silentLog);
  const fieldsV1 = { "f:metadata": { "f:annotations": { [`f:${ANNOTATION.notified}`]: {} } } };
  const by = (manager: string) => ({
    apiVersion: "",
    kind: "",
    metadata: { annotations: { [ANNOTATION.notified]: manager }, managedFields: [{ manager, fieldsV1 }] },
  });
  argo.notice(undefined, by("kubectl"), 0);
  expect(argo.waitMs(0, 0)).toBe(0);
  argo.notice(by("tercet"), by("argocd-notifications-controller"), 5000);
  expect([argo.waitMs(0, 10_000), argo.mayRun, argo.waitMs(0, 20_000), argo.mayRun]).toEqual([10_000, true, 0, false]);
});
