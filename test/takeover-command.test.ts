// `tercet takeover` and its undo. The node only pretends to run pods, so the tests stand in for what runs in them.
import { afterAll, describe, expect, test } from "vitest";
import { Cluster, loadKubeconfig } from "../src/cluster/index.ts";
import { ANNOTATION, freezeOf, parseYaml } from "../src/model/index.ts";
import { sleep } from "../src/platform/index.ts";
import { passwordKeys } from "../src/server/auth/accounts.ts";
import { carryOut, planMove, planUndo, survey } from "../src/setup/index.ts";
import { argoBinding, argoInstall } from "./support/argo-install.ts";
import { ago, argoApplication } from "./support/argo.ts";
import { startTercet, tercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { application, configMap, secret } from "./support/manifests.ts";
import { repository } from "./support/repository.ts";
import { scratchFile } from "./support/scratch.ts";
import { until } from "./support/until.ts";

const IMAGE = "registry.invalid/tercet:1";
const CONTROLLER = "cd-argocd-application-controller";
const automated = { prune: true, selfHeal: true };
const ended = new AbortController();
const loops = [];
afterAll(() => (ended.abort(), Promise.all(loops)));

function keepDoing(work) {
  loops.push(
    (async () => {
      for (; !ended.signal.aborted; await sleep(150)) await work();
    })(),
  );
}

async function installation() {
  const { namespace } = await home();
  const workload = (kind, name) => cluster.get(`/apis/apps/v1/namespaces/${namespace}/${kind}/${name}`);
  const applications = () => cluster.list("argoproj.io/v1alpha1", "Application", namespace);
  const shop = await argoApplication(namespace, [configMap("c")]);
  await shop.apply([configMap("c")]);
  await shop.store({ automated });
  return {
    namespace,
    shop,
    applications,
    tercet: () => workload("deployments", "tercet"),
    isArgoOn: async () => (await workload("statefulsets", CONTROLLER)).spec.replicas > 0,
    /** A controller that finds what the status says. */
    async answerRefreshes() {
      for (const each of (await applications()).filter(({ metadata }) => metadata.annotations?.[ANNOTATION.refresh]))
        await cluster.patch(each, { metadata: { annotations: { [ANNOTATION.refresh]: null } } });
    },
  };
}

/** All that a move or an undo may touch, without what the server changes by itself. */
async function stateOf(client, namespace) {
  const { objects, bindings, applications } = await survey(client, namespace);
  const own = bindings.filter(({ subjects }) => subjects?.some((each) => each.namespace === namespace));
  return Object.fromEntries(
    [...objects, ...own, ...applications].map(({ kind, metadata, spec, data, roleRef }) => [
      `${kind} ${metadata.name}`,
      {
        spec: kind === "Service" ? [spec.selector, spec.ports] : spec,
        data,
        roleRef,
        freeze: metadata.annotations?.[ANNOTATION.freeze],
      },
    ]),
  );
}

describe.concurrent("takeover", () => {
  // By default one run is cut off at each write in turn, and goes on from there. This also goes the other way from each.
  const isThorough = Boolean(process.env.TERCET_TAKEOVER_ALL);

  test("cut off at any write, it leaves a controller, and can be repeated or undone", {
    timeout: isThorough ? 3_000_000 : undefined,
  }, async () => {
    const place = await installation();
    const { namespace } = place;
    for (const object of [...argoInstall(namespace), argoBinding(namespace, place.shop.name, "admin")])
      await cluster.create(object);
    keepDoing(() => place.answerRefreshes());
    const client = new Cluster(await loadKubeconfig(cluster));
    const plans = { move: (found) => planMove(found, { image: IMAGE }), undo: planUndo };

    /** False if it was cut off, which is after so many writes. */
    async function run(way, writes = Number.POSITIVE_INFINITY) {
      const found = await survey(client, namespace);
      if (way === "undo" && !found.record) return true;
      const plan = plans[way](found);
      expect(plan.findings.filter(({ severity }) => severity === "blocker")).toEqual([]);
      const beforeWrite = () => {
        if (writes-- <= 0) throw new Error("cut off");
      };
      const outcome = await carryOut(client.fenced({ beforeWrite }), found, plan, { timeoutMs: 90_000 }).catch(
        (error) => {
          if (!error.message.includes("cut off")) throw error;
        },
      );
      expect(outcome?.differences ?? []).toEqual([]);
      expect((await place.isArgoOn()) || (await place.tercet())?.spec.replicas > 0, "a controller is left").toBe(true);
      return outcome !== undefined;
    }

    const withoutRecord = ({ "ConfigMap tercet-takeover": _, ...rest }) => rest;
    const stateNow = async () => withoutRecord(await stateOf(client, namespace));
    const states = { undo: await stateNow() };
    await run("move");
    states.move = await stateNow();
    expect(states.move).toMatchObject({
      [`StatefulSet ${CONTROLLER}`]: { spec: { replicas: 0 } },
      "Deployment cd-argocd-dex-server": { spec: { replicas: 1 } },
      "Service cd-argocd-server": { spec: [{ "app.kubernetes.io/name": "tercet" }, [{ port: 443, targetPort: 8080 }]] },
      "ConfigMap argocd-cmd-params-cm": { data: { "applicationsetcontroller.policy": "create-update" } },
      [`RoleBinding tercet-${namespace}-cd-application-controller`]: { roleRef: { name: "admin" } },
    });
    expect(plans.move(await survey(client, namespace)).stages).toEqual([]);

    // An upgrade keeps what the move has carried over.
    const { spec } = (await place.tercet()).spec.template;
    expect(spec.containers.map(({ name }) => name)).toEqual(["tercet", "vault"]);
    expect(spec.containers[0].env).toContainEqual({ name: "TZ", value: "Europe/Oslo" });
    expect((await tercet(["install", "-n", namespace], cluster)).code).toBe(0);
    expect((await place.tercet()).spec.template.spec).toEqual(spec);

    for (const way of ["undo", "move"]) {
      let [cuts, writes, last] = [0, 1, ""];
      while (!(await run(way, writes))) {
        const found = await survey(client, namespace);
        const left = JSON.stringify([found.record && plans[way](found).stages, found.record?.changes]);
        [cuts, writes, last] = [cuts + 1, left === last ? writes + 1 : 1, left];
      }
      expect([await stateNow(), cuts > 15]).toEqual([states[way], true]);
    }
    await run("undo");
    expect(await stateOf(client, namespace)).toEqual(states.undo);

    for (const [way, back] of isThorough
      ? [
          ["move", "undo"],
          ["undo", "move"],
        ]
      : []) {
      await run(back);
      for (let writes = 1, isDone = false; !isDone; writes++) {
        isDone = await run(way, writes);
        await run(back);
        expect(await stateNow(), `${way}, cut off after ${writes}`).toEqual(states[back]);
      }
    }
    client.close();
  });

  test("a verdict that differs stays frozen until a check passes, and a running sync is named", async () => {
    const place = await installation();
    const { namespace, shop, applications } = place;
    const busy = application("busy", { repoURL: "https://git.example.invalid/busy.git" }, { namespace });
    await cluster.create({ ...busy, operation: { sync: {} } });
    const client = new Cluster(await loadKubeconfig(cluster));
    const run = async (...steps) =>
      carryOut(client, await survey(client, namespace), { stages: [{ steps }] }, { timeoutMs: 30_000 });
    const stored = async () => (await applications()).find(({ metadata }) => metadata.name === shop.name);
    const frozenInADay = async () => Boolean(freezeOf(await stored(), Date.now() + 86_400_000));
    const checking = [{ kind: "check", held: [] }, { kind: "unfreeze" }];
    keepDoing(() => place.answerRefreshes());

    await run({ kind: "freeze", anew: true, held: [] });
    expect(await frozenInADay()).toBe(false);
    await cluster.patch(await stored(), { status: { sync: { status: "OutOfSync" } } });
    expect(await run(...checking)).toMatchObject({ isStopped: true, unchecked: [`${namespace}/busy`] });
    expect(await frozenInADay()).toBe(true);
    await run({ kind: "freeze", anew: false, held: [] });
    expect(await frozenInADay()).toBe(true);

    await cluster.patch(await stored(), { status: { sync: { status: "Synced" } } });
    expect(await run(...checking)).toMatchObject({ isStopped: false, compared: 1 });
    expect(freezeOf(await stored())).toBeUndefined();
    client.close();
  });

  test("an Argo CD that deploys itself is moved and moved back, and a differing verdict is not acted on", async () => {
    const place = await installation();
    const { namespace, shop } = place;
    const takeover = (...flags) => tercet(["takeover", "-n", namespace, ...flags], cluster);
    const login = { "server.secretkey": "k".repeat(32), ...(await passwordKeys("admin", "from-argo")) };
    await cluster.create(secret("argocd-secret", { ...login, "admin.passwordMtime": ago(60) }, { namespace }));
    await cluster.create(argoBinding(namespace, namespace, "admin"));

    const objects = argoInstall(namespace);
    const repo = repository({ "all.yaml": objects });
    const self = application("self", { repoURL: repo.url, namespace, syncPolicy: { automated } }, { namespace });
    const file = scratchFile("self.json", JSON.stringify(self));
    expect((await tercet(["sync", "-f", file, "-n", namespace, "--wait"], cluster)).code).toBe(0);
    const resources = objects.map(({ apiVersion, kind, metadata }) => ({
      ...metadata,
      group: apiVersion.split("/").at(-2),
      kind,
      status: "Synced",
    }));
    const status = { sync: { status: "Synced", revision: repo.head() }, health: { status: "Healthy" }, resources };
    await cluster.create({ ...self, status });

    let pod;
    keepDoing(async () => {
      const deployed = await place.tercet();
      if (await place.isArgoOn()) {
        for (const each of (await place.applications()).filter(
          ({ metadata }) => metadata.annotations?.[ANNOTATION.refresh],
        )) {
          const verdict = { sync: { status: "Synced" }, health: { status: "Healthy" }, conditions: null };
          await cluster.patch(each, { metadata: { annotations: { [ANNOTATION.refresh]: null } }, status: verdict });
        }
      }
      if (!deployed?.spec.replicas) return pod?.stop();
      if (pod) return;
      const token = await cluster.kubectl(["create", "token", "tercet", "-n", namespace]).catch(() => {});
      if (!token) return;
      const args = [
        ...deployed.spec.template.spec.containers[0].args,
        "--listen",
        "127.0.0.1:0",
        "--allow-local-repos",
      ];
      pod = startTercet(args, { kubeconfig: cluster.kubeconfigFor(token.trim()) });
      void pod.exited.then(() => (pod = undefined));
    });

    const before = cluster.writes(namespace).length;
    const blocked = await takeover("--image", IMAGE, "--yes");
    expect([blocked.code, cluster.writes(namespace).length]).toEqual([1, before]);
    await cluster.patch(self, parseYaml(/^( +)spec:\n(?:\1 .*\n)+/m.exec(blocked.stdout)[0], "the commit"));
    const unasked = await takeover("--image", IMAGE);
    expect([unasked.code, unasked.stderr, cluster.writes(namespace).length]).toEqual([
      2,
      expect.stringContaining("--yes"),
      before,
    ]);

    // The doctor finds nothing with the user's rights, but Argo CD's account has none in the shop's namespace.
    const failed = await takeover("--image", IMAGE, "--yes");
    expect(failed).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${shop.name} was Synced, and is Unknown`),
    });
    expect([await place.isArgoOn(), await place.tercet()]).toEqual([true, undefined]);
    await until("that pod has ended", () => !pod);

    const moved = await takeover("--image", IMAGE, "--yes", "--hold", shop.name);
    expect(moved).toMatchObject({ code: 0, stdout: expect.stringContaining("Tercet is in charge") });
    const frozen = async () =>
      (await place.applications()).filter(({ metadata }) => metadata.annotations?.[ANNOTATION.freeze]);
    expect(await frozen()).toMatchObject([{ metadata: { name: shop.name } }]);

    // It heals, and leaves Argo CD off.
    const hosts = configMap("company-hosts", {}, { namespace });
    await cluster.delete(hosts);
    await until("it is healed", () => cluster.get(hosts));
    await until("the sync has ended", async () => {
      const { operation, status: now } = await cluster.get(self);
      return !operation && now.sync.status === "Synced";
    });
    expect(await place.isArgoOn()).toBe(false);

    expect(await takeover("--undo", "--yes")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Argo CD is in charge again"),
    });
    expect([await place.isArgoOn(), await place.tercet(), await frozen()]).toEqual([true, undefined, []]);
    expect((await takeover("--undo")).stderr).toContain("There is no takeover to undo");
  });
});
