import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { findProgram, runProgram } from "../../src/platform/index.ts";
import { scratchFile } from "../support/scratch.ts";
import { ensureActionlint, ensurePromtool } from "./programs.ts";
import { ALERTS, alerts, panelQueries } from "./queries.ts";

ensurePromtool();
const { actionlint } = await ensureActionlint();

async function accepts(program: string, ...args: string[]) {
  const { code, stdout, stderr } = await runProgram(program, args, { timeoutMs: 120_000 });
  expect(code, stdout.toString() + stderr).toBe(0);
}

test("promtool accepts the alerts and the dashboard's queries", async () => {
  const rules = panelQueries.map((expr, index) => ({ record: `panel:${index}`, expr }));
  await accepts(
    findProgram("promtool"),
    "check",
    "rules",
    ALERTS,
    scratchFile("panels.yaml", { groups: [{ name: "all", rules }] }),
  );
});

const app = (labels: string) => `argocd_app_info{name="a", ${labels}}`;
const [DRIFTED, FAILED] = [
  app('sync_status="OutOfSync", autosync_enabled="true"'),
  'argocd_app_sync_total{name="a", phase="Failed", dry_run="false"}',
];
const STEADY = "1x300";

/** The alerts that fire after some minutes of these series, which have a sample every 5. */
const CASES: [string[], Record<string, string>, number?][] = [
  [["Down"], { tercet_shards_led: "64 stale" }],
  [["ShardsWithoutLeader"], { tercet_shards_led: "32x300" }],
  [[], { tercet_shards_led: "32x300", 'tercet_shards_led{pod="b"}': "32x300", [app('sync_status="Synced"')]: STEADY }],
  [["ClusterUnreachable"], { argocd_cluster_connection_status: "0x300" }],
  [["QueueBacklog"], { tercet_queue_depth: "500x300" }],
  [["GitFetchFailing"], { argocd_git_fetch_fail_total: "1+1x300" }],
  [["NotificationsFailing"], { 'argocd_notifications_deliveries_total{succeeded="false"}': "1+1x300" }],
  [["ApplicationDegraded"], { [app('health_status="Degraded"')]: STEADY }],
  [["ApplicationNotCompared"], { [app('sync_status="Unknown"')]: STEADY }],
  [["ApplicationOutOfSync"], { [DRIFTED]: STEADY }],
  [[], { [DRIFTED]: STEADY, 'tercet_app_held{name="a", reason="frozen"}': STEADY }],
  [["SyncFailed"], { [FAILED]: "_x23 1 1" }],
  [["SyncFailed"], { [FAILED]: "1x23 2" }],
  [[], { [FAILED]: STEADY }],
  [["ApplicationSetFailing"], { 'argocd_appset_info{resource_update_status="ErrorOccurred"}': STEADY }],
  [["ApplicationHeld"], { tercet_app_held: STEADY }, 1445],
  [["FieldConflict"], { tercet_field_conflicts: STEADY }],
];

test("each alert fires when it should, and no other with it", async () => {
  expect(new Set(CASES.flatMap(([names]) => names.map((name) => `Tercet${name}`)))).toEqual(
    new Set(alerts.map(({ alert }) => alert)),
  );
  const tests = CASES.map(([names, given, minutes = 120]) => ({
    interval: "5m",
    input_series: Object.entries({ tercet_shards_led: "64x300", ...given }).map(([series, values]) => ({
      series,
      values,
    })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: `${minutes}m`,
        exp_samples: names.map((name) => ({ labels: `{alertname="Tercet${name}"}`, value: 1 })),
      },
    ],
  }));
  const file = scratchFile("tests.yaml", { rule_files: [resolve(ALERTS)], evaluation_interval: "5m", tests });
  await accepts(findProgram("promtool"), "test", "rules", file);
});

test("actionlint accepts the workflows and the examples", async () => {
  const files = [".github/workflows", "examples/ci"].flatMap((dir) => readdirSync(dir).map((name) => join(dir, name)));
  // Without them, the result does not depend on what else the machine has.
  await accepts(actionlint, "-shellcheck=", "-pyflakes=", ...files);
});
