import { readFileSync } from "node:fs";
import { parseYaml } from "../../src/model/index.ts";

export const ALERTS = "deploy/chart/monitoring/alerts.yaml";

export const alerts = parseYaml(readFileSync(ALERTS, "utf8"), ALERTS).groups.flatMap(({ rules }) => rules);

/** With Grafana's variables filled in. */
export const panelQueries: string[] = JSON.parse(readFileSync("deploy/chart/monitoring/dashboard.json", "utf8"))
  .panels.flatMap(({ targets }) => targets)
  .map(({ expr }) => expr.replaceAll("$__rate_interval", "5m").replaceAll("$project", ".*"));

/** Each metric in a query, with the labels that it is selected by. Every name has an underscore, and no function follows it. */
export const selectorsIn = (query: string) =>
  [...query.replace(/"[^"]*"|\b(?:by|on) \([^)]*\)/g, "").matchAll(/\b([a-z]+_\w+)\b(?!\()(?:\{([^}]*)\})?/g)].map(
    ([, metric, matchers = ""]) => ({ metric, labels: matchers.match(/\w+/g) ?? [] }),
  );

export const groupingsIn = (query: string) =>
  [...query.matchAll(/\b(?:by|on) \(([^)]*)\)/g)].flatMap(([, labels]) => labels.split(", "));
