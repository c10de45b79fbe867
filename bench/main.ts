// Runs the named scenarios, or all the short ones. A missed target fails the run.
import { cpus } from "node:os";
import { appset } from "./scenarios/appset.ts";
import { crowd } from "./scenarios/crowd.ts";
import { fleet } from "./scenarios/fleet.ts";
import { foreign, soak } from "./scenarios/leaks.ts";
import { list } from "./scenarios/list.ts";
import { diff, helm, large, waves } from "./scenarios/shapes.ts";

const SHORT = {
  fleet: () => fleet(Number(process.env.APPS ?? 1000), 3),
  diff,
  waves,
  helm,
  large,
  foreign,
  appset: () => appset(Number(process.env.APPS ?? 5000)),
  list: () => list(Number(process.env.APPS ?? 10_000)),
};
const LONG = { crowd, growth: () => fleet(10_000, 1), soak };
const SCENARIOS = new Map(Object.entries({ ...SHORT, ...LONG }));

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SHORT);
const unknown = wanted.find((name) => !SCENARIOS.has(name));
if (unknown) {
  console.error(`There is no scenario "${unknown}". Choose from: ${[...SCENARIOS.keys()].join(", ")}.`);
  process.exit(2);
}
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of wanted) {
  console.log(`\n${name}`);
  await SCENARIOS.get(name)?.();
}
