import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { deployed, NOW, occasionFor, SHA, settingsOf, subscribed } from "../../test/support/notifications.ts";
import { ANNOTATION, type Application, withState } from "../model/index.ts";
import { changesAfterSending, decideNotifications, isBehindSync, recordOf, upkeepOf, withRecord } from "./index.ts";

const HOOK = { "service.webhook.hook": { url: "http://127.0.0.1" } };
const hash = (when: string) => createHash("sha1").update(when).digest("base64url");
const annotated = (annotations: object) => ({ metadata: { annotations } });
const sync = (operationState: object) => ({ status: { operationState } });
const health = (status: string) => ({ status: { health: { status } } });
const at = (revision: string) => sync({ syncResult: { revision } });

/** Takes an Application through its states. Gives what is sent at each, and the keys of the record at the end. */
async function play(
  states: object[],
  { data = {}, to = {}, keys = [] as string[], home = {}, sentAt = 1700000000 } = {},
) {
  let annotations: object = {
    ...subscribed(to),
    [ANNOTATION.notified]: JSON.stringify(Object.fromEntries(keys.map((key) => [key, sentAt]))),
  };
  let application = deployed();
  const sent: string[] = [];
  for (const state of states) {
    application = deployed(annotated(annotations), state);
    const record = recordOf(application);
    const { verdicts } = await decideNotifications(
      [settingsOf({ ...HOOK, ...data })],
      record,
      occasionFor(application, { home }),
    );
    const due = verdicts.filter((each) => each.state === "due");
    for (const changes of [upkeepOf(verdicts, record, NOW), ...due.map((each) => changesAfterSending(each, NOW))])
      application = withRecord(application, changes, new Set());
    annotations = application.metadata.annotations ?? {};
    sent.push(
      due
        .map(({ trigger, commitStatus }) => (commitStatus ? `${commitStatus.sha[0]} ${commitStatus.state}` : trigger))
        .join(),
    );
  }
  return { sent, keys: [...recordOf(application).keys()] };
}

const decided = (application: Application, ...all: ReturnType<typeof settingsOf>[]) =>
  decideNotifications(all, new Map(), occasionFor(application));

describe("triggers of the ConfigMap", () => {
  const when = "app.status.health.status == 'Degraded'";
  const states = [
    health("Degraded"),
    health("Degraded"),
    {},
    health("Degraded"),
    { status: { ...health("Degraded").status, ...at("b").status } },
  ];

  test("one fires each time that it turns true, under Argo CD's key", async () => {
    expect(await play(states, { data: { "trigger.t": [{ when }] }, to: { "t.hook": "ops" } })).toEqual({
      sent: ["t", "", "", "t", ""],
      keys: [`t:[0].${hash(when)}:hook:ops`],
    });
  });

  test("with oncePer, it fires once for each value", async () => {
    const data = { "trigger.t": [{ when, oncePer: "app.status.operationState.syncResult.revision" }] };
    expect(await play(states, { data, to: { "t.hook": "" } })).toEqual({
      sent: ["t", "", "", "", "t"],
      keys: [SHA, "b"].map((revision) => `${revision}:t:[0].${hash(when)}:hook:`),
    });
  });

  test("it says which part is false, or how it fails", async () => {
    const data = {
      ...HOOK,
      "trigger.t": [{ when: `(true and true) && ${when} and false` }, { when: "app.no.such == 1" }],
    };
    const { verdicts } = await decided(deployed(annotated(subscribed({ "t.hook": "" }))), settingsOf(data));
    expect(await verdicts[0]?.explain?.()).toBe(`This is false: ${when}`);
    expect(await verdicts[1]?.explain?.()).toMatch(/counts as false: line 1, column \d+/);
  });

  test("what is broken stops only itself, and no fault quotes a token", async () => {
    const settings = settingsOf({
      ...HOOK,
      "service.opsgenie": { apiUrl: "x" },
      "service.slack": 'token: "xoxb-inline\n  a: [',
      "trigger.on-deployed": [{ when: "1 +" }],
      "template.bad": { message: "{{" },
      subscriptions: [{ selector: "a b c" }, { recipients: ["hook:all"], triggers: ["on-created"] }],
    });
    const to = { "on-deployed.hook": "", "on-created.opsgenie": "", "on-created.slack": "", "on-craeted.hook": "" };
    const { verdicts, faults } = await decided(deployed(annotated(subscribed(to))), settings);
    expect(verdicts).toMatchObject([{ trigger: "on-created", recipient: "all", state: "due" }]);
    expect(faults).toHaveLength(5);
    for (const part of ["type opsgenie", "service.slack", "trigger.on-deployed: when", '"on-created"?', "selector"])
      expect(faults.join("\n")).toContain(part);
    expect(faults.join()).not.toContain("xoxb");
  });

  test("self-service settings run as well, under keys of their own", async () => {
    const own = settingsOf({ "service.slack": { token: "t" }, "trigger.t": [{ when: true }] }, {}, "team");
    const application = deployed(annotated(subscribed({ "t.slack": "a", "on-created.hook": "" })));
    const { verdicts, faults } = await decided(application, settingsOf(HOOK), own);
    expect(verdicts.map(({ key }) => key)).toEqual([
      `shop:on-created:[0].${hash("true")}:hook:`,
      `team:t:[0].${hash("true")}:slack:a`,
    ]);
    expect(faults).toEqual([]);
  });
});

describe("Tercet's own triggers", () => {
  const to = { "on-deployed.hook": "" };

  test.each([`${SHA}:on-deployed:[0].anyOtherHash:hook:`, "on-deployed:[0].ofAnOldCatalog:hook:"])(
    "the key %s counts as sent, for this revision only",
    async (key) => expect((await play([{}, {}, at("b")], { to, keys: [key] })).sent).toEqual(["", "", "on-deployed"]),
  );

  test("they leave the keys of Argo CD's catalog", async () => {
    const when = "app.status.health.status == 'Degraded'";
    const { keys } = await play([health("Degraded")], { to: { "on-health-degraded.hook": "ops" } });
    expect(keys).toEqual([`${SHA}:on-health-degraded:[0].${hash(when)}:hook:ops`]);
  });

  test("with several sources, each set of revisions is told once", async () => {
    const of = (...revisions: string[]) => sync({ syncResult: { revision: null, revisions } });
    const { sent, keys } = await play([of("a", "1"), of("a", "1"), of("a", "2")], { to });
    expect(sent).toEqual(["on-deployed", "", "on-deployed"]);
    expect(keys.map((key) => key.split(":")[0])).toEqual(["<nil>", "a,1", "a,2"]);
  });

  test("a second failure at one commit is told, but not a wavering health or a dry run", async () => {
    const [failed, running] = [sync({ phase: "Failed" }), sync({ phase: "Running" })];
    const dryRun = sync({ phase: "Failed", operation: { sync: { dryRun: true } } });
    expect((await play([dryRun, failed, failed, running, failed], { to: { hook: "" } })).sent).toEqual([
      "",
      "on-sync-failed",
      "",
      "",
      "on-sync-failed",
    ]);
    const states = ["Degraded", "Progressing", "Degraded", "Healthy", "Degraded"].map(health);
    expect((await play(states, { to: { "on-health-degraded.hook": "" } })).sent.map(Boolean)).toEqual([
      true,
      false,
      false,
      false,
      true,
    ]);
  });

  test("on-deployed tells of a rollback, and again of the revision that it left", async () => {
    const rollback = sync({
      operation: {
        sync: { source: { repoURL: "r" }, syncStrategy: { apply: {} } },
        info: [{ name: "Reason", value: "rollback" }],
      },
    });
    const { sent } = await play([{}, at("b"), rollback, rollback, {}, at("b")], { to });
    expect(sent.map(Boolean)).toEqual([true, true, true, false, false, true]);
  });

  test.each([
    ["Tercet's", {}],
    ["the ConfigMap's", { "trigger.on-sync-failed": [{ when: "app.status.operationState.phase == 'Failed'" }] }],
  ])("a sync that a freeze has ended does not fire %s on-sync-failed", async (_whose, data) => {
    const failed = deployed(sync({ phase: "Failed" }));
    const operation = { id: "1", startedAt: failed.status?.operationState?.startedAt ?? "", frozen: true };
    const states = [withState(failed, { operation }), withState(failed, { operation: undefined })];
    expect((await play(states, { data, to: { "on-sync-failed.hook": "" } })).sent).toEqual(["", "on-sync-failed"]);
  });

  test("a new subscriber hears nothing old, and an old one hears what happened meanwhile", async () => {
    const earlier = { status: { operationState: { finishedAt: "2026-01-01T09:00:00Z" } } };
    expect(await play([earlier], { to })).toEqual({ sent: [""], keys: [] });
    expect((await play([earlier], { to, keys: ["old:on-deployed:[0].x:hook:"] })).sent).toEqual(["on-deployed"]);
  });

  test.each([
    ["on-field-conflict", "FieldConflictWarning"],
    ["on-prune-confirmation", "PruneConfirmationWarning"],
  ])("%s fires each time that there is a %s", async (trigger, type) => {
    const warned = { status: { conditions: [{ type, message: "m" }] } };
    expect((await play([{}, warned, warned, {}, warned], { to: { [`${trigger}.hook`]: "" } })).sent).toEqual([
      "",
      trigger,
      "",
      "",
      trigger,
    ]);
  });

  test.each([
    ["by hand", [SHA, "b", SHA], {}, "on-rollback"],
    ["after a sync that failed", [SHA, SHA], { initiatedBy: { automated: true } }, "on-rollback"],
    ["that is a sync without hooks of the present revision", [SHA, SHA], {}, ""],
    ["that is a sync with hooks", [SHA, "b", SHA], { sync: { revision: SHA } }, ""],
  ])("a rollback %s", async (_name, revisions, more, expected) => {
    const { startedAt } = deployed().status?.operationState ?? {};
    const operation = { sync: { revision: SHA, source: { repoURL: "r" }, syncStrategy: { apply: {} } }, ...more };
    const history = revisions.map((revision, id) => ({ id, revision, deployStartedAt: startedAt }));
    const state = { status: { history, operationState: { operation } } };
    expect((await play([state, state], { to: { "on-rollback.hook": "" } })).sent).toEqual([expected, ""]);
  });
});

describe("commit statuses", () => {
  const home = { "tercet.commitStatus": "github, gitlab=https://git.example.com" };

  test("a commit goes from pending to its fate, and none is left pending", async () => {
    const next = (letter: string, phase: string) => sync({ phase, syncResult: { revision: letter.repeat(40) } });
    const states = [
      sync({ phase: "Running" }),
      health("Progressing"),
      {},
      health("Progressing"),
      health("Degraded"),
      {},
    ];
    const { sent, keys } = await play([...states, next("b", "Running"), next("c", "Failed"), next("c", "Failed")], {
      home,
    });
    expect(sent).toEqual([
      "a pending",
      "",
      "a success",
      "",
      "a failure",
      "a success",
      "b pending",
      "b replaced,c failure",
      "",
    ]);
    expect(keys).toHaveLength(1);
  });

  test.each([
    [
      "git@github.com:acme/shop.git",
      { api: "https://api.github.com", url: "https://github.com/acme/shop.git", path: "acme/shop" },
    ],
    ["ssh://git@git.example.com:2222/a/b/c", { api: "https://git.example.com/api/v4", path: "a/b/c" }],
    ["https://git.example.com/a/../b/c.git", { path: "b/c" }],
    ["https://git.example.com.other.test/a/b.git", undefined],
    ["http://git.example.com/a/b.git", undefined],
  ])("the host of %s", async (repoURL, expected) => {
    const application = deployed(sync({ syncResult: { source: { repoURL } } }));
    const { verdicts } = await decideNotifications([], new Map(), occasionFor(application, { home }));
    expect(verdicts.map(({ commitStatus }) => commitStatus)).toMatchObject(expected ? [expected] : []);
  });
});

test("settings read the same with a byte order mark, CRLF and a final ---", () => {
  const clean = {
    "service.slack": "token: $token\n",
    "trigger.t": "- when: |\n    true\n",
    "template.m": "message: |\n  a\n  b\n",
  };
  const saved = Object.fromEntries(
    Object.entries(clean).map(([key, text]) => [key, `\ufeff${text}---\n`.replaceAll("\n", "\r\n")]),
  );
  const read = (data: object, token: string) => ({
    ...settingsOf(data, { token }),
    scrub: undefined,
    secrets: undefined,
  });
  expect(read(saved, "t\r\n")).toEqual({ ...read(clean, "t"), faults: [] });
});

test("a full record loses its oldest keys, but none that is in use", () => {
  const full = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`k${index}`, index + 1]));
  const application = deployed(annotated({ [ANNOTATION.notified]: JSON.stringify(full) }));
  const record = recordOf(withRecord(application, new Map([["new", 200]]), new Set(["k0"])));
  expect([record.size, record.has("new"), record.has("k0"), record.has("k1")]).toEqual([100, true, true, false]);
});

test("a verdict from before the last sync is not reported", () => {
  const comparedAt = (reconciledAt: string) => isBehindSync(deployed({ status: { reconciledAt } }));
  expect([comparedAt("2026-01-01T11:58:00Z"), comparedAt("2026-01-01T11:59:00Z")]).toEqual([true, false]);
});
