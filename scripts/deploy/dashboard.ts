// The Grafana dashboard: rows of panels, laid out on Grafana's grid.
const GRID_WIDTH = 24;
const datasource = { type: "prometheus", uid: "${datasource}" };
const APP = 'project=~"$project"';

const panel = (type: string, title: string, defaults: object, options: object, targets: object[]) => ({
  type,
  title,
  datasource,
  fieldConfig: { defaults, overrides: [] },
  options,
  targets: targets.map((target, index) => ({ refId: String.fromCodePoint(65 + index), datasource, ...target })),
});

/** Takes the colour `below` up to `limit`, and `above` from there on. */
function stat(title: string, expr: string, [below, above]: [string, string], limit = 1) {
  const steps = [
    { color: below, value: null },
    { color: above, value: limit },
  ];
  const options = { graphMode: "none", reduceOptions: { calcs: ["lastNotNull"] } };
  const targets = [{ expr: `${expr} or vector(0)`, instant: true }];
  return panel("stat", title, { thresholds: { mode: "absolute", steps } }, options, targets);
}

const graph = (title: string, unit: string, legendFormat: string, expr: string) =>
  panel("timeseries", title, { unit, min: 0, custom: { fillOpacity: 10 } }, {}, [{ expr, legendFormat }]);

const table = (title: string, expr: string) => ({
  ...panel("table", title, { noValue: "None" }, {}, [{ expr, instant: true, format: "table" }]),
  transformations: [{ id: "organize", options: { excludeByName: { Time: true, Value: true } } }],
});

const apps = (matcher = "") => `argocd_app_info{${APP}${matcher && `, ${matcher}`}}`;
const rate = (by: string, series: string) => `sum by (${by}) (rate(${series}[$__rate_interval]))`;
const p95 = (by: string, buckets: string) => `histogram_quantile(0.95, ${rate(`le, ${by}`, buckets)})`;
/** Other Node programs have the same process metrics. */
const ofTercet = (expr: string) => `${expr} and on (job, instance) tercet_shards_led`;

const ROWS = [
  [
    stat("Applications", `count(${apps()})`, ["text", "text"]),
    stat("OutOfSync", `count(${apps('sync_status="OutOfSync"')})`, ["green", "orange"]),
    stat("Degraded", `count(${apps('health_status="Degraded"')})`, ["green", "red"]),
    stat("Field conflicts", `sum(tercet_field_conflicts{${APP}})`, ["green", "orange"]),
    stat("Clusters down", "count(min by (server) (argocd_cluster_connection_status) == 0)", ["green", "red"]),
    stat("Shards led, of 64", "min(sum by (namespace) (tercet_shards_led))", ["red", "green"], 64),
  ],
  [
    table(
      "Not Synced or not Healthy",
      `max by (name, project, sync_status, health_status) (${apps('sync_status!="Synced"')} or ${apps('health_status!="Healthy"')})`,
    ),
    table("Frozen, rolled back or paused", `max by (name, project, reason) (tercet_app_held{${APP}})`),
  ],
  [
    graph("Sync status", "short", "{{sync_status}}", `count by (sync_status) (${apps()})`),
    graph("Health", "short", "{{health_status}}", `count by (health_status) (${apps()})`),
    graph("Syncs since each replica started", "short", "{{phase}}", `sum by (phase) (argocd_app_sync_total{${APP}})`),
  ],
  [
    graph("Queue", "short", "{{instance}}", "tercet_queue_depth"),
    graph("Pass, 95th percentile", "s", "{{dest_server}}", p95("dest_server", "argocd_app_reconcile_bucket")),
    graph("Requests to Kubernetes", "reqps", "{{verb}}", rate("verb", "argocd_app_k8s_request_total")),
  ],
  [
    graph("Requests to Git", "reqps", "{{request_type}}", rate("request_type", "argocd_git_request_total")),
    graph(
      "Git, 95th percentile",
      "s",
      "{{request_type}}",
      p95("request_type", "argocd_git_request_duration_seconds_bucket"),
    ),
    graph(
      "Notifications",
      "reqps",
      "{{service}}, succeeded: {{succeeded}}",
      rate("service, succeeded", "argocd_notifications_deliveries_total"),
    ),
  ],
  [
    graph("Memory", "bytes", "{{instance}}", ofTercet("process_resident_memory_bytes")),
    graph("CPU, in cores", "none", "{{instance}}", ofTercet("rate(process_cpu_seconds_total[$__rate_interval])")),
    graph("Objects held", "short", "{{server}}", "sum by (server) (argocd_cluster_api_resource_objects)"),
  ],
];

function laidOut() {
  let [y, id] = [0, 0];
  return ROWS.flatMap((row) => {
    const [w, h] = [GRID_WIDTH / row.length, row[0]?.type === "stat" ? 4 : 8];
    const placed = row.map((each, index) => ({ id: ++id, gridPos: { x: index * w, y, w, h }, ...each }));
    y += h;
    return placed;
  });
}

export const dashboard = {
  uid: "tercet",
  title: "Tercet",
  schemaVersion: 36,
  refresh: "1m",
  time: { from: "now-6h", to: "now" },
  templating: {
    list: [
      { name: "datasource", label: "Data source", type: "datasource", query: "prometheus" },
      {
        name: "project",
        label: "Project",
        type: "query",
        datasource,
        query: "label_values(argocd_app_info, project)",
        refresh: 2,
        multi: true,
        includeAll: true,
        allValue: ".*",
        current: { text: "All", value: "$__all" },
      },
    ],
  },
  panels: laidOut(),
};
