// Two applications that hand objects to each other, judged by the server's objects and its audit log.
import { expect } from "vitest";
import type { ProxiedRequest } from "../support/api-proxy.ts";
import { marked } from "../sync/support.ts";
import type { Run, Scenario } from "./run.ts";
import {
  declarersOf,
  type sharingRepository,
  type Side,
  SIDES,
  type Step,
  STEPS,
  wrongSharedWrites,
} from "./sharing-story.ts";

export class Sharing implements Scenario<void> {
  readonly dir: string;
  readonly #run: Run;
  readonly #revisions: readonly string[];
  /** How many writes there had been when each commit landed. */
  readonly #starts: number[] = [];
  readonly #uids = new Map<string, string>();
  readonly #replaced = new Set<string>();

  constructor(run: Run, { dir, revisions }: ReturnType<typeof sharingRepository>) {
    this.dir = dir;
    this.#run = run;
    this.#revisions = revisions;
  }

  async acts(repoURL: string) {
    const run = this.#run;
    const { schedule } = run;
    this.#commit();
    for (const side of SIDES) {
      const selfHeal = schedule.chance("self-heal", 0.5);
      schedule.remark(`${side} has self-heal ${selfHeal ? "on" : "off"}`);
      await run.create(run.application(this.#named(side).metadata.name, { repoURL, path: side, selfHeal }));
    }
    await this.#settle();

    while (this.#step !== STEPS.at(-1)) {
      this.#commit();
      const { name, revertedAt, deletes } = this.#step;
      if (deletes) await run.surely(() => run.cluster.delete(this.#named(deletes)));
      await this.#announce();
      if (revertedAt) {
        await run.until(`${revertedAt} is written`, async () => this.#step.name !== name);
        await this.#announce();
      }
      const next = STEPS[this.#starts.length];
      // A slip tests a prune only if the object is then its application's.
      if (next && (next.revertedAt || !schedule.chance("the next commit does not wait", 0.4))) await this.#settle();
    }
    await this.#settle();
    await run.rest("each object is with the application that declares it", () => this.#check());
  }

  before({ kind, name }: ProxiedRequest) {
    if (kind === "write" && name === this.#step?.revertedAt) this.#commit();
    return undefined;
  }

  judgeWrites() {
    const writes = this.#run.writes();
    const problems = [
      ...wrongSharedWrites(this.#starts.map((start, index) => writes.slice(start, this.#starts[index + 1]))),
      ...[...this.#replaced].map((name) => `it has a new uid: ${name}`),
    ];
    if (problems.length > 0) throw new Error(`${problems.join("\n")}\nThe writes: ${writes.join(", ")}`);
  }

  get #step(): Step {
    return STEPS[this.#starts.length - 1];
  }

  get #sides() {
    return SIDES.filter((side) => side !== this.#step.deletes);
  }

  #commit() {
    this.#run.push(this.#revisions[this.#starts.length]);
    this.#starts.push(this.#run.writes().length);
    this.#run.schedule.remark(`== ${this.#step.name}`);
  }

  /** In either order, and at times the second hears of a commit only when the first has compared it. */
  async #announce() {
    const run = this.#run;
    const { cluster, schedule } = run;
    for (const side of schedule.chance("b hears first", 0.5) ? this.#sides.toReversed() : this.#sides) {
      const app = this.#named(side);
      const metadata = marked({ refresh: "normal", "refresh-timestamp": this.#step.name });
      schedule.remark(`${side} hears of it`);
      await run.surely(() => cluster.patch(app, { metadata }));
      if (!schedule.chance("the refresh is awaited", 0.4)) continue;
      const isAnswered = async () => !(await cluster.get(app)).metadata.annotations["argocd.argoproj.io/refresh"];
      await run.until(`${side} is refreshed`, isAnswered);
    }
  }

  /** Two that declare one object could fight over it, which only their silence rules out. */
  async #settle() {
    const { name, a } = this.#step;
    await this.#run.until(`"${name}" is carried out`, () => this.#check());
    if (a.some((object) => declarersOf(this.#step, object).length > 1) && this.#run.schedule.chance("rest", 0.5))
      await this.#run.rest(`"${name}" holds`, () => this.#check());
  }

  /** Throws unless the objects and the Applications are as the last commit has them. */
  async #check() {
    const { cluster, namespace } = this.#run;
    const [step, revision] = [this.#step, this.#revisions[this.#starts.length - 1]];
    const [objects, applications] = await Promise.all([
      this.#run.objects("ConfigMap", "Secret"),
      cluster.list("argoproj.io/v1alpha1", "Application", namespace),
    ]);
    const sideOf = (text = "") => text.slice(namespace.length + 1).split(":")[0];
    const found = { objects: {}, applications: {} };
    for (const { name, uid, labels, annotations } of objects.map(({ metadata }) => metadata)) {
      if (uid !== (this.#uids.get(name) ?? uid) && declarersOf(step, name).length > 0) this.#replaced.add(name);
      this.#uids.set(name, uid);
      found.objects[name] = { owner: sideOf(annotations["argocd.argoproj.io/tracking-id"]), from: labels.from };
    }
    for (const { metadata, operation, status } of applications) {
      found.applications[sideOf(metadata.name)] = {
        operation,
        sync: [status?.sync?.status, status?.sync?.revision],
        conditions: status?.conditions?.map(({ type }: { type: string }) => type) ?? [],
      };
    }

    // Of two that declare an object either may have it. The writes show whether one took it from the other.
    const ownerOf = (name: string) => {
      const declarers = declarersOf(step, name);
      return declarers.find((side) => side === found.objects[name]?.owner) ?? declarers[0];
    };
    const expected = { objects: {}, applications: {} };
    for (const side of this.#sides) {
      for (const name of step[side]) expected.objects[name] = { owner: ownerOf(name), from: ownerOf(name) };
      const lacking = step[side].filter((name) => ownerOf(name) !== side);
      expected.applications[side] = {
        sync: [lacking.length > 0 ? "OutOfSync" : "Synced", revision],
        conditions: lacking.map(() => "SharedResourceWarning"),
      };
    }
    expect(found).toEqual(expected);
    return true;
  }

  #named(side: Side) {
    const { namespace } = this.#run;
    return {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { namespace, name: `${namespace}-${side}` },
    };
  }
}
