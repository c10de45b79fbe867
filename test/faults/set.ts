// A set whose Git generator makes, renames and drops Applications, judged by the server's objects and its audit log.
import { expect } from "vitest";
import { marked } from "../sync/support.ts";
import type { Run, Scenario } from "./run.ts";
import { SET_STEPS, type setRepository, wrongSetWrites } from "./set-story.ts";

const API_VERSION = "argoproj.io/v1alpha1";

export class Generating implements Scenario<void> {
  readonly dir: string;
  readonly #run: Run;
  readonly #revisions: readonly string[];
  /** For each commit that has landed: how many writes there had been, and whether it was carried out before the next. */
  readonly #periods: { start: number; isSettled: boolean }[] = [];
  readonly #uids = new Map<string, string>();
  readonly #replaced = new Set<string>();

  constructor(run: Run, { dir, revisions }: ReturnType<typeof setRepository>) {
    this.dir = dir;
    this.#run = run;
    this.#revisions = revisions;
  }

  async acts(repoURL: string) {
    const run = this.#run;
    const { namespace, schedule } = run;
    const selfHeal = schedule.chance("self-heal", 0.5);
    schedule.remark(`self-heal is ${selfHeal ? "on" : "off"}`);
    const { metadata, spec } = run.application(`${namespace}-{{path.basename}}`, {
      repoURL,
      path: "{{path}}",
      selfHeal,
    });
    const template = { metadata: { name: metadata.name, annotations: metadata.annotations }, spec };
    const generators = [{ git: { repoURL, revision: namespace, directories: [{ path: "apps/*" }] } }];
    this.#commit();
    await run.create({ ...this.#set, spec: { generators, template } });
    await this.#settle();

    while (this.#step !== SET_STEPS.at(-1)) {
      this.#commit();
      await this.#announce();
      if (this.#step === SET_STEPS.at(-1) || !schedule.chance("the next commit does not wait", 0.4))
        await this.#settle();
    }
    await run.rest("each folder has its Application and its objects", () => this.#check());
  }

  before() {
    return undefined;
  }

  judgeWrites() {
    const writes = this.#writes();
    const periods = this.#periods.map(({ start, isSettled }, index) => ({
      writes: writes.slice(start, this.#periods[index + 1]?.start),
      isSettled,
    }));
    const problems = [...wrongSetWrites(periods), ...[...this.#replaced].map((name) => `it has a new uid: ${name}`)];
    if (problems.length > 0) throw new Error(`${problems.join("\n")}\nThe writes: ${writes.join(", ")}`);
  }

  get #step() {
    return SET_STEPS[this.#periods.length - 1];
  }

  get #set() {
    const { namespace } = this.#run;
    return { apiVersion: API_VERSION, kind: "ApplicationSet", metadata: { namespace, name: "set" } };
  }

  #writes() {
    return this.#run.writes({ ofSets: true }).map((write) => write.replace(`${this.#run.namespace}-`, ""));
  }

  #applications() {
    return this.#run.cluster.list(API_VERSION, "Application", this.#run.namespace);
  }

  #commit() {
    this.#run.push(this.#revisions[this.#periods.length]);
    this.#periods.push({ start: this.#writes().length, isSettled: false });
    this.#run.schedule.remark(`== ${this.#step.name}`);
  }

  /** The set hears first or last. At times the Applications have compared the commit, without their folders, by then. */
  async #announce() {
    const run = this.#run;
    const { cluster, schedule } = run;
    const tellSet = async () => {
      schedule.remark("the set hears of it");
      await run.surely(() => cluster.patch(this.#set, { metadata: marked({ "application-set-refresh": "true" }) }));
    };
    const tellApplications = async () => {
      schedule.remark("the Applications hear of it");
      const metadata = marked({ refresh: "normal", "refresh-timestamp": this.#step.name });
      await run.surely(async () => {
        for (const { metadata: known } of await this.#applications())
          await cluster.patch({ ...this.#set, kind: "Application", metadata: known }, { metadata });
      });
    };
    const isAnswered = ({ metadata }) =>
      metadata.deletionTimestamp || !Object.keys(metadata.annotations ?? {}).some((key) => key.endsWith("refresh"));
    for (const tell of schedule.chance("the set hears first", 0.5)
      ? [tellSet, tellApplications]
      : [tellApplications, tellSet]) {
      await tell();
      if (!schedule.chance("the refresh is awaited", 0.4)) continue;
      await run.until("the refresh is answered", async () =>
        [await cluster.get(this.#set), ...(await this.#applications())].every(isAnswered),
      );
    }
  }

  async #settle() {
    await this.#run.until(`"${this.#step.name}" is carried out`, () => this.#check());
    this.#periods[this.#periods.length - 1].isSettled = true;
  }

  /** Throws unless the set, the Applications and the objects are as the last commit has them. */
  async #check() {
    const { cluster, namespace } = this.#run;
    const [folders, revision] = [Object.entries(this.#step.folders), this.#revisions[this.#periods.length - 1]];
    const [objects, applications, set] = await Promise.all([
      this.#run.objects("ConfigMap", "Secret"),
      this.#applications(),
      cluster.get(this.#set),
    ]);
    const folderOf = (text = "") => text.slice(namespace.length + 1).split(":")[0];
    const found = {
      objects: {},
      applications: {},
      listed: set.status?.resources?.map(({ name, status }) => `${folderOf(name)} ${status}`).sort(),
      error: set.status?.conditions?.find(({ type }) => type === "ErrorOccurred")?.status,
    };
    for (const { name, uid, labels, annotations } of objects.map(({ metadata }) => metadata)) {
      const isDeclared = folders.some(([, names]) => names.includes(name));
      if (uid !== (this.#uids.get(name) ?? uid) && isDeclared) this.#replaced.add(name);
      this.#uids.set(name, uid);
      found.objects[name] = { owner: folderOf(annotations["argocd.argoproj.io/tracking-id"]), from: labels.from };
    }
    for (const { metadata, operation, status } of applications) {
      found.applications[folderOf(metadata.name)] = {
        operation,
        deletionTimestamp: metadata.deletionTimestamp,
        owner: metadata.ownerReferences?.[0]?.uid,
        sync: [status?.sync?.status, status?.sync?.revision],
        conditions: status?.conditions?.map(({ type }) => type) ?? [],
      };
    }

    const listed = folders.map(([folder]) => `${folder} Synced`).sort();
    const expected = { objects: {}, applications: {}, listed, error: "False" };
    for (const [folder, names] of folders) {
      for (const name of names) expected.objects[name] = { owner: folder, from: folder };
      expected.applications[folder] = { owner: set.metadata.uid, sync: ["Synced", revision], conditions: [] };
    }
    expect(found).toEqual(expected);
    return true;
  }
}
