import { once } from "node:events";
import { afterAll, describe, expect, test } from "vitest";
import { Cluster } from "../../src/cluster/index.ts";
import { apiProxy } from "../support/api-proxy.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, deployment, inNamespace, job } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { hook, marked, outcomes, wave } from "./support.ts";

const user = await cluster.user();
const proxy = await apiProxy(cluster, user.certificate);
afterAll(() => proxy.stop());

/** An application whose controller dies right after one write, such as `POST db`. */
async function crashed(objects: object[], write: string, sync: object = {}, before?: (name: string) => unknown) {
  const { start, deploy } = await home();
  const app = await deploy({ "all.yaml": objects });
  await before?.(app.name);
  await app.patch({ operation: { sync } });
  const line = proxy.admit(({ method, name }) => (`${method} ${name}` === write ? "cut-after" : undefined));
  const [client, cut] = [new Cluster(line.connection), once(line.cut, "abort")];
  const first = await start({ cluster: client });
  await cut;
  await Promise.all([line.close(), first.stop()]);
  client.close();

  /** Starts the next controller, and gives the operation's state once it matches. */
  async function resumed(what: string, matches: (state: { phase: string; message: string }) => boolean) {
    const next = await start({ kubeconfig: user.kubeconfig });
    const status = await app.reaches(what, ({ operationState }) => matches(operationState)).finally(() => next.stop());
    return status.operationState;
  }
  return { ...app, resumed, ended: () => resumed("has ended", ({ phase }) => !/Running|Terminating/.test(phase)) };
}

describe.concurrent("after a crash", () => {
  test("ApplyOutOfSyncOnly still waits for what it has just written", async () => {
    const objects = [deployment("db", { simulate: "wait" }), configMap("after", {}, wave(1))];
    const app = await crashed(objects, "POST db", { syncOptions: ["ApplyOutOfSyncOnly=true"] });
    await app.resumed("waits for db", ({ message }) => /wave 0: Deployment db/.test(message));
    expect(await app.live(configMap("after"))).toBeUndefined();
  });

  test("a selective prune that is already done succeeds", async () => {
    const request = { prune: true, resources: [{ kind: "ConfigMap", name: "old" }] };
    const app = await crashed([configMap("stays")], "DELETE old", request, (name) => {
      const tracked = marked({ "tracking-id": `${name}:/ConfigMap:${name}/old` });
      return cluster.create(inNamespace(name, configMap("old", {}, tracked)));
    });
    await until("it is gone", async () => !(await app.live(configMap("old"))));
    const state = await app.ended();
    expect([state.phase, outcomes(state)]).toEqual(["Succeeded", ["old: Pruned"]]);
  });

  test("a failed sync ends Failed, and its SyncFail hook has run once", async () => {
    const objects = [job("migrate", { simulate: "fail" }, hook("PreSync")), job("alert", {}, hook("SyncFail"))];
    const app = await crashed([...objects, configMap("config")], "POST alert");
    const state = await app.ended();
    expect([state.phase, outcomes(state)]).toEqual([
      "Failed",
      ["alert: SyncFail Succeeded", "migrate: PreSync Failed"],
    ]);
    expect(user.writes(app.name).flatMap(({ code, name }) => (code === 201 ? name : []))).toEqual(["migrate", "alert"]);
  });

  test("termination finds a hook whose start was never stored", async () => {
    const migrate = job("migrate", { simulate: "wait" }, hook("PreSync"));
    const app = await crashed([migrate, configMap("config")], "POST migrate");
    await app.patch({ status: { operationState: { phase: "Terminating" } } });
    expect((await app.ended()).phase).toBe("Failed");
    await until("the hook is gone", async () => {
      expect(await app.live(migrate)).toBeUndefined();
      return true;
    });
    expect(await app.live(configMap("config"))).toBeUndefined();
  });
});
