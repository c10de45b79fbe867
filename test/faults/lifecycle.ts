// One application from its first sync to its deletion, judged by the server's objects and its audit log.
import { expect } from "vitest";
import type { ProxiedRequest } from "../support/api-proxy.ts";
import { type application, configMap, inNamespace } from "../support/manifests.ts";
import { marked, withOptions } from "../sync/support.ts";
import { wrongWrites } from "./judge.ts";
import { type Act, bystanders, HOOKS, INTERLOPERS, type lifecycleRepository, WRITES } from "./lifecycle-story.ts";
import type { Run, Scenario } from "./run.ts";

/** The cluster's state after the drift is healed, and after the deletion. */
type Ends = Partial<Record<Act, unknown>>;

export class Lifecycle implements Scenario<Ends> {
  readonly dir: string;
  readonly #run: Run;
  readonly #repo: ReturnType<typeof lifecycleRepository>;
  readonly #undisturbed: Promise<Ends> | undefined;
  readonly #interloping = new Map<string, Promise<void>>();
  /** How many writes there had been when each act began. */
  readonly #starts = new Map<Act, number>();
  #act: Act = "deploy";
  /** The last act for which the controller has started a hook. */
  #taken: Act | undefined;

  /** It must end as the undisturbed run does. Without one to go by, it gives the ends that it found. */
  constructor(run: Run, repo: ReturnType<typeof lifecycleRepository>, undisturbed?: Promise<Ends>) {
    this.dir = repo.dir;
    this.#run = run;
    this.#repo = repo;
    this.#undisturbed = undisturbed;
  }

  async acts(repoURL: string): Promise<Ends> {
    const [{ cluster, namespace }, repo] = [this.#run, this.#repo];
    const app = this.#run.application(namespace, { repoURL, selfHeal: true });
    const synced = (revision: string) =>
      this.#run.until(`${revision} is synced`, async () => {
        const { status } = await cluster.get(app);
        if (status?.history?.at(-1)?.revision === revision) return true;
        throw new Error(JSON.stringify({ conditions: status?.conditions, message: status?.operationState?.message }));
      });
    const [config, after] = [this.#named("config"), this.#named("after")];

    this.#begin("deploy");
    this.#run.push(repo.first);
    for (const object of [...bystanders(namespace), app]) await this.#run.create(object);
    await synced(repo.first);

    this.#begin("upgrade");
    this.#run.push(repo.second);
    await this.#run.surely(() => cluster.patch(app, { metadata: marked({ refresh: "normal" }) }));
    await synced(repo.second);

    this.#begin("heal");
    // Neither is sent twice, since that might be a second drift.
    await this.#drift(config, () => cluster.patch(config, { data: { key: "by hand" } }));
    await this.#drift(after, () => cluster.delete(after));
    await this.#run.until("the drift is healed", async () => {
      const { operation, status } = await cluster.get(app);
      if (operation || status.health.status !== "Healthy") return false;
      return (await cluster.get(config)).data.key === "second" && (await cluster.get(after));
    });
    const heal = await this.#rest(app);

    this.#begin("delete");
    await this.#run.surely(() => cluster.delete(app));
    await this.#run.until("the Application is gone", async () => {
      const left = await cluster.get(app);
      if (!left) return true;
      throw new Error(JSON.stringify(left.status?.conditions));
    });
    return { heal, delete: await this.#rest(app) };
  }

  judgeWrites(complete: boolean) {
    const writes = this.#writes();
    const acts = [...this.#starts];
    const problems = acts.flatMap(([act, start], index) =>
      wrongWrites(WRITES[act], writes.slice(start, acts[index + 1]?.[1]), !complete).map(
        (problem) => `${act}: ${problem}`,
      ),
    );
    if (problems.length > 0) throw new Error(`${problems.join("\n")}\nThe writes: ${writes.join(", ")}`);
  }

  /** At the latest when the deletion is on its way to the server; in some schedules at its dry run or the read before it. */
  before({ kind, method, name }: ProxiedRequest) {
    const { cluster } = this.#run;
    if (kind === "write" && method === "POST" && HOOKS.test(name)) this.#taken = this.#act;
    const interloper = INTERLOPERS[name];
    // Until the controller has heard of the act, the object is still desired, and to heal it would be right.
    if (interloper?.act !== this.#act || this.#taken !== this.#act) return undefined;
    const isLastMoment = kind === "write" && method === "DELETE";
    if (!this.#interloping.has(name) && (isLastMoment || this.#run.schedule.chance(`interloper ${name}`, 0.2))) {
      const replace = async () => {
        await this.#run.surely(() => cluster.delete(this.#named(name)));
        await this.#run.create(configMap(name, { owner: "someone else" }));
      };
      const protect = () =>
        this.#run.surely(() => cluster.patch(this.#named(name), { metadata: withOptions("Prune=false,Delete=false") }));
      this.#run.schedule.remark(`someone else is about to ${interloper.does} ${name}`);
      // If that fails, the state shows it.
      this.#interloping.set(
        name,
        (interloper.does === "replace" ? replace() : protect()).catch(() => {}),
      );
    }
    return this.#interloping.get(name);
  }

  #begin(act: Act) {
    this.#act = act;
    this.#starts.set(act, this.#writes().length);
    this.#run.schedule.remark(`== ${act}`);
  }

  async #rest(app: ReturnType<typeof application>) {
    const expected = (await this.#undisturbed)?.[this.#act];
    return this.#run.rest("the state is the undisturbed run's", async () => {
      const found = await this.#state(app);
      if (expected) expect(found).toEqual(expected);
      return !JSON.stringify(found).includes('"deleting"') && found;
    });
  }

  async #state(app: ReturnType<typeof application>) {
    const { cluster } = this.#run;
    const objects = (await this.#run.objects("ConfigMap", "Pod", "Deployment", "Job")).map(
      ({ metadata: { name, annotations, labels, finalizers, deletionTimestamp }, data, spec }) => {
        // A hook holds the id of its operation.
        const content = HOOKS.test(name) ? {} : { annotations, labels, data, spec };
        return [name, { finalizers, deleting: deletionTimestamp, ...content }];
      },
    );
    const { metadata, operation, status } = (await cluster.get(app)) ?? {};
    const state = {
      objects: Object.fromEntries(objects),
      application: status && {
        finalizers: metadata.finalizers,
        annotations: Object.keys(metadata.annotations).sort(),
        inventory: JSON.parse(metadata.annotations["tercet.dev/state"]).inventory,
        operation,
        phase: status.operationState.phase,
        sync: [status.sync.status, status.sync.revision],
        health: status.health.status,
        resources: status.resources,
        conditions: status.conditions?.map(({ message }: { message: string }) => message),
        history: status.history.map(({ id, revision }: { id: number; revision: string }) => [id, revision]),
      },
    };
    return JSON.parse(this.#steady(JSON.stringify(state)));
  }

  #steady(text: string) {
    const { first, second } = this.#repo;
    return text
      .replaceAll(this.#run.namespace, "NAMESPACE")
      .replace(/-+(presync|predelete)-\d+/g, "")
      .replaceAll(`migrate-${first.slice(0, 7)}`, "migrate-first")
      .replaceAll(`migrate-${second.slice(0, 7)}`, "migrate-second");
  }

  #writes() {
    return this.#run.writes().map((write) => this.#steady(write));
  }

  async #drift(object: ReturnType<typeof configMap>, change: () => Promise<unknown>) {
    const versionOf = async () => (await this.#run.cluster.get(object))?.metadata.resourceVersion;
    const before = await this.#run.until("the object is there", versionOf);
    await this.#run.surely(async () => (await versionOf()) === before && change());
  }

  #named(name: string) {
    return inNamespace(this.#run.namespace, configMap(name));
  }
}
