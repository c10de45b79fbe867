// A few schedules on the shared cluster; with TERCET_FAULT_SCHEDULES, that many on a cluster whose API server restarts.
import { inspect } from "node:util";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { afterAll, describe, expect, test } from "vitest";
import { stopSpawner, useSpawner } from "../../src/platform/index.ts";
import { privateCluster, cluster as shared } from "../support/cluster.ts";
import { wrongWrites } from "./judge.ts";
import { lifecycleRepository } from "./lifecycle-story.ts";
import { Lifecycle } from "./lifecycle.ts";
import { setRepository, wrongSetWrites } from "./set-story.ts";
import { Generating } from "./set.ts";
import { sharingRepository, wrongSharedWrites } from "./sharing-story.ts";
import { Sharing } from "./sharing.ts";
import { Run, stage } from "./run.ts";
import { Schedule, type Tally } from "./schedule.ts";

const { env } = process;
const isLong = Boolean(env.TERCET_FAULT_SCHEDULES);
const count = Number(env.TERCET_FAULT_SCHEDULES || 4);
const firstSeed = Number(env.TERCET_FAULT_SEED || 1);
const sideBySide = Number(env.TERCET_FAULT_PARALLEL || 60);
const restarts = isLong ? Number(env.TERCET_FAULT_RESTARTS || Math.ceil(count / 100)) : 0;
if (![count, firstSeed, sideBySide, restarts + 1].every((number) => Number.isInteger(number) && number > 0))
  throw new Error("The TERCET_FAULT_ variables take whole numbers from 1, or from 0 for the restarts.");
const onlyScenario = env.TERCET_FAULT_SCENARIO;
if (onlyScenario && !["lifecycle", "sharing", "set"].includes(onlyScenario))
  throw new Error("TERCET_FAULT_SCENARIO is lifecycle, sharing or set.");
const scenarioOf = (seed: number) => onlyScenario || ["set", "lifecycle", "lifecycle", "sharing"][seed % 4];

// As in `serve`. A fork of this large process for each git would hold up every schedule.
useSpawner();
const own = restarts > 0 ? await privateCluster() : undefined;
const on = await stage(own ?? shared, isLong ? 300 : 150);
afterAll(async () => {
  await on.stop();
  await own?.stop();
  await stopSpawner();
});

const [lifecycleRepo, sharingRepo, setRepo] = [lifecycleRepository(), sharingRepository(), setRepository()];
const undisturbed = Run.on(on, new Schedule(0, false)).then((run) => run.play(new Lifecycle(run, lifecycleRepo)));
undisturbed.catch(() => {});

const seeds = Array.from({ length: count }, (_, index) => firstSeed + index);
/** The API server restarts soon after each of these has started, which spreads the restarts evenly. */
const restartsAfter = Array.from(
  { length: restarts },
  (_, index) => seeds[Math.floor(((index + 0.5) * count) / restarts)],
);
const inFlight = new Set<Schedule>();
let restarting = Promise.resolve();
let isDown = false;

async function restartApiServer() {
  await sleep(8000);
  for (const schedule of inFlight) schedule.note("api-server-restart", "this time");
  isDown = true;
  await own?.restartApiServer();
  isDown = false;
}

/** Without this, a slow machine would turn every request into a stall. */
async function untilThereIsRoom() {
  for (let utilization = 1; utilization > 0.8 && inFlight.size > 0; ) {
    const before = performance.eventLoopUtilization();
    await sleep(500);
    ({ utilization } = performance.eventLoopUtilization(before));
  }
}

const inTurn = pLimit(1);
const results = seeds.map(() => undefined as Schedule | undefined);

/** Gives the report of a failure, or nothing. */
async function attempt(seed: number) {
  if (isLong) await inTurn(untilThereIsRoom);
  const schedule = new Schedule(seed, isLong);
  results[seed - firstSeed] = schedule;
  inFlight.add(schedule);
  if (isDown) schedule.note("api-server-restart", "the start");
  if (restartsAfter.includes(seed)) restarting = restarting.then(restartApiServer);
  try {
    const run = await Run.on(on, schedule);
    if (scenarioOf(seed) === "sharing") await run.play(new Sharing(run, sharingRepo));
    else if (scenarioOf(seed) === "set") await run.play(new Generating(run, setRepo));
    else await run.play(new Lifecycle(run, lifecycleRepo, undisturbed));
    // A replay that passes still shows where the time went.
    if (count === 1) console.log(schedule.log.join("\n"));
    return undefined;
  } catch (error) {
    const { message, cause } = error as Error & { cause?: Error & { actual?: unknown; expected?: unknown } };
    const states = cause?.actual ? inspect({ found: cause.actual, expected: cause.expected }, { depth: 9 }) : "";
    const replay = `TERCET_FAULT_SCENARIO=${scenarioOf(seed)} TERCET_FAULT_SEED=${seed} TERCET_FAULT_SCHEDULES=1 TERCET_FAULT_RESTARTS=${schedule.tally.has("api-server-restart") ? 1 : 0} npm run test:faults-long`;
    return [`Seed ${seed}: ${message}`, cause?.message, states, ...schedule.log, `To replay: ${replay}`].join("\n");
  } finally {
    inFlight.delete(schedule);
  }
}

test("undisturbed, only what is the application's own and unprotected goes", { timeout: 0 }, async () => {
  const { heal, delete: deleted } = await undisturbed;
  const survivors = ["claimed", "copied", "foreign", "neighbours", "precious", "swapped", "swapped-late"];
  const objects = (names: string[]) => Object.fromEntries(names.map((name) => [name, expect.any(Object)]));
  expect(deleted).toEqual({ objects: objects(survivors) });
  expect(heal).toMatchObject({
    objects: { config: { data: { key: "second" } }, swapped: { data: { owner: "someone else" } }, after: {}, kept: {} },
    application: {
      phase: "Succeeded",
      health: "Healthy",
      history: [
        [0, lifecycleRepo.first],
        [1, lifecycleRepo.second],
      ],
    },
  });
});

const limit = pLimit(sideBySide);
let ended = 0;
const outcomes = limit.map(seeds, async (seed) => {
  const failure = await attempt(seed);
  if (failure) console.log(`${failure}\n`);
  if (++ended % 25 === 0) console.log(`${ended} of ${count} schedules have ended.`);
  return failure;
});

test(`${count} schedules from seed ${firstSeed} end as they should`, { timeout: 0 }, async () => {
  const failures = (await outcomes).filter(Boolean);
  await restarting;
  const tally: Tally = new Map();
  for (const [kind, times] of results.flatMap((schedule) => [...(schedule?.tally ?? [])]))
    tally.set(kind, (tally.get(kind) ?? 0) + times);
  const kinds = [...tally.keys()].sort().map((kind) => `${String(tally.get(kind)).padStart(7)}  ${kind}`);
  const total = [...tally.values()].reduce((sum, times) => sum + times, 0);
  const sharing = seeds.filter((seed) => scenarioOf(seed) === "sharing").length;
  const summary = `${count - failures.length} of ${count} schedules (${sharing} on two applications) passed, with ${restarts} restarts of the API server and ${total} faults:`;
  if (isLong) console.log([summary, ...kinds].join("\n"));
  expect(failures.map((report) => report?.replace(/\n[^]*\n/, " ... "))).toEqual([]);
  expect(total).toBeGreaterThan(0);
});

describe("the judge of the writes", () => {
  const steps = [["create migrate"], ["create web", "patch config"], ["delete old"]];
  const right = ["create migrate", "patch config", "create web", "delete old"];

  test.for([
    [right, []],
    [[...right, "delete foreign"], ["wrongly deleted: foreign"]],
    [["create migrate", ...right], ["a hook ran twice: migrate"]],
    [[...right, "patch config"], ["a needless write: patch config"]],
    [["create migrate", "patch config", "delete old", "create web"], ["out of order: create web"]],
    [right.slice(0, -1), ["never happened: delete old"]],
  ])("%j gives %j", ([writes, problems]) => {
    expect(wrongWrites(steps, writes)).toEqual(problems);
  });

  test.for([
    [["patch x", "create a", "create b", "create c"], []],
    [["create a", "create b", "patch x", "create c"], []],
    [["create a", "create b", "create c", "patch x"], ["out of order: patch x"]],
    [["create a", "patch x", "create b", "patch x", "create c"], ["a needless write: patch x"]],
  ])("with a write that fits two steps, %j gives %j", ([writes, problems]) => {
    expect(wrongWrites([["create a", "patch x"], ["create b", "patch x"], ["create c"]], writes)).toEqual(problems);
  });
});

describe("the judge of the writes to shared objects", () => {
  const start = ["create ball", "create left"];

  test.for([
    [[start, ["patch ball"], ["create twin"], ["patch ball"]], []],
    [[start, [], [], ["patch ball", "patch ball"]], []],
    [
      [start, ["delete ball", "create ball"]],
      ["move: deleted while it is declared: ball", "move: created again: ball"],
    ],
    [[start, ["patch ball"], ["patch ball"]], ["share: taken from an owner that declares it: ball"]],
    [[start, [], ["create twin", "patch twin"]], ["share: taken from an owner that declares it: twin"]],
    [[start, [], [], [], [], [], ["delete spare"]], ["slip: deleted while it is declared: spare"]],
    [[start, [], [], [], [], [], [], [], ["delete ball"]], []],
  ] as [string[][], string[]][])("%j gives %j", ([writes, problems]) => {
    expect(wrongSharedWrites(writes)).toEqual(problems);
  });
});

describe("the judge of a set's writes", () => {
  const start = ["create a", "create b", "create ball"];

  test.for([
    [[start, ["create c"], ["create d", "delete b", "patch ball"], ["create b", "delete d", "patch ball"]], true, []],
    [[start, [], [], ["delete b", "create b"]], false, []],
    [[start, [], [], ["delete b"]], true, ["rename back: deleted while declared: b"]],
    [[start, ["delete a", "create a"]], false, ["add: deleted while declared: a", "add: created again: a"]],
    [[start, [], ["delete ball"]], false, ["rename: deleted while declared: ball"]],
    [[start, [], ["patch ball", "patch ball"]], true, ["rename: taken from an owner that declares it: ball"]],
    [[start, [], [], [], ["delete spare"]], false, ["split: deleted while declared: spare"]],
    [[start, [], [], [], [], ["delete e", "delete spare"]], true, []],
    [[start, ["create spare"], [], [], [], ["delete spare", "create spare", "patch spare", "patch spare"]], true, []],
    [[start, ["create spare"], [], [], [], [], ["create spare"]], true, ["merge: created again: spare"]],
    [[["create e"]], true, ["start: in no commit: e"]],
  ] as [string[][], boolean, string[]][])("%j, settled: %s, gives %j", ([writes, isSettled, problems]) => {
    expect(wrongSetWrites(writes.map((each) => ({ writes: each, isSettled })))).toEqual(problems);
  });
});
