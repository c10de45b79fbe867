import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { ANNOTATION } from "../../src/model/index.ts";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { startGitea } from "../support/gitea.ts";
import { configMap, deployment, job, secret } from "../support/manifests.ts";
import { asData, receiver, subscribed } from "../support/notifications.ts";
import { serve } from "../support/serve.ts";
import { until } from "../support/until.ts";

const TOKEN = "a-token-in-the-address";
const down = new Set<string>();
const arrived: { application: string; trigger: string; text: string }[] = [];
const mock = await receiver(({ path, body }) => {
  if (path === "/dead") return undefined;
  const message = JSON.parse(body);
  if (down.has(message.application)) return { status: 503 };
  arrived.push(message);
  return {};
});
afterAll(mock.close);

const SERVICES = {
  "service.webhook.hook": { url: `${mock.url}/$token` },
  "service.webhook.dead": { url: `${mock.url}/dead` },
};
const parameter = (name: string) => `{{(call .repo.GetAppDetails).Helm.GetParameterValueByName "${name}"}}`;
const DETAILS = {
  "trigger.details": [
    { when: "app.status.sync.status == 'Synced' and repo.GetAppDetails().Type == 'Helm'", send: ["details"] },
  ],
  "template.details": {
    message: `{"application": "{{.app.metadata.name}}", "text": "${["tag", "size", "password"].map(parameter).join(" ")}"}`,
  },
};
const FILES = { "all.yaml": configMap("settings") };
const AUTOMATED = { syncPolicy: { automated: {} } };
const to = (...keys: string[]) => ({ annotations: subscribed(Object.fromEntries(keys.map((key) => [key, ""]))) });
const toldOf = ({ name }: { name: string }) => arrived.filter(({ application }) => application === name);
const told = (app: { name: string }, count = 1) =>
  until(`${app.name} is told of`, () => toldOf(app).length >= count && toldOf(app)) as Promise<typeof arrived>;

async function configured(...more: ((namespace: string) => object)[]) {
  const made = await home();
  const { namespace } = made;
  const data = asData({
    ...SERVICES,
    ...DETAILS,
    "service.opsgenie": {},
    context: { argocdUrl: "https://cd.example.com" },
  });
  await cluster.create(configMap("argocd-notifications-cm", data, { namespace }));
  await cluster.create(secret("argocd-notifications-secret", { token: TOKEN }, { namespace }));
  for (const object of more) await cluster.create(object(namespace) as never);
  const run = (...args: string[]) => tercet([...args, "-n", namespace], { kubeconfig: cluster.kubeconfig });
  return { ...made, run, server: await serve(namespace, { kubeconfig: cluster.kubeconfig }) };
}

const { deploy, server, run, namespace } = await configured();

describe.concurrent("with no template written", () => {
  test("a failed sync is told with its cause, beside a service that never answers", async () => {
    const hook = job("migrate", { simulate: "fail" }, { annotations: { "argocd.argoproj.io/hook": "PreSync" } });
    const app = await deploy(
      { ...FILES, "job.yaml": hook },
      {},
      to("on-sync-running.dead", "on-sync-failed.dead", "on-sync-failed.hook"),
    );
    await app.patch({ operation: { sync: {} } });
    const [{ text } = { text: "" }] = await told(app);
    for (const part of [
      "migrate",
      "Next: ",
      app.repo.head().slice(0, 7),
      `https://cd.example.com/applications/${namespace}/${app.name}`,
    ])
      expect(text).toContain(part);
  });

  test("an outage shows on the Application and in a metric, and loses nothing", async () => {
    const app = await deploy(FILES, AUTOMATED);
    down.add(app.name);
    await app.patch({ metadata: to("on-deployed.hook") });
    expect(await app.condition("NotificationWarning")).toMatch(/on-deployed to hook has not arrived.*answered 503/);
    await until("it is counted", async () =>
      (await server.samples("tercet_app_notification_faults")).some(({ name }) => name === app.name),
    );
    expect(await server.samples("argocd_notifications_deliveries_total")).toContainEqual(
      expect.objectContaining({ service: "hook", succeeded: "false" }),
    );
    const first = app.repo.head();
    await app.synced(await app.push({ "all.yaml": configMap("settings", { key: "new" }) }));
    down.delete(app.name);
    await app.reaches("has no fault", ({ conditions }) => !conditions);
    const revisions = (await told(app, 2)).map(({ text }) => /Revision (\w+)/.exec(text)?.[1]);
    expect(revisions.sort()).toEqual([first, app.repo.head()].map((each) => each.slice(0, 7)).sort());
  });

  test("a rollback, and a deletion without a finalizer, are told", async () => {
    const app = await deploy(FILES, AUTOMATED, to("on-rollback.hook", "on-deleted.hook"));
    await app.synced();
    await app.synced(await app.push({ "all.yaml": configMap("settings", { key: "new" }) }));
    await app.patch({ spec: { syncPolicy: null } });
    expect((await run("rollback", app.name)).code).toBe(0);
    await told(app);
    await cluster.delete(app.manifest);
    expect((await told(app, 2)).map(({ trigger }) => trigger)).toEqual(["on-rollback", "on-deleted"]);
  });

  test("a failure is told though the rollback starts in the write that stores it", async () => {
    const { annotations } = to("on-sync-failed.hook", "on-rollback.hook");
    const meta = { annotations: { ...annotations, [ANNOTATION.rollbackOnFailure]: "10m" } };
    const app = await deploy(FILES, { syncPolicy: { automated: {}, retry: { limit: 0 } } }, meta);
    await app.synced();
    await app.push({ "all.yaml": configMap("settings", { "no spaces": "allowed" }) });
    expect((await told(app, 2)).map(({ trigger }) => trigger).sort()).toEqual(["on-rollback", "on-sync-failed"]);
  });

  test("a template reads a chart's parameters, but no value of a Secret", async () => {
    const chart = {
      "Chart.yaml": { apiVersion: "v2", name: "shop", version: "1.0.0" },
      "values.yaml": { tag: "1.0", size: "small", password: "in-the-values" },
      "templates/all.yaml":
        "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: {{ .Values.password }} }}",
    };
    const helm = { parameters: [{ name: "tag", value: "2.0" }] };
    const app = await deploy(chart, { ...AUTOMATED, source: { helm } }, to("details.hook"));
    expect(await told(app)).toMatchObject([{ text: expect.stringMatching(/^2\.0 small <hidden/) }]);
  });

  test("notify test says why a trigger does not fire, and sends only when asked", async () => {
    const app = await deploy(FILES, AUTOMATED, to("on-health-degraded.hook", "on-deployed.opsgenie"));
    await app.synced();
    const args = ["notify", "test", app.name, "--trigger", "on-health-degraded"];
    const { stdout } = await run(...args);
    for (const part of [
      "to hook does not fire. It fires when the Application is Degraded.",
      `${app.name} is Degraded`,
      "type opsgenie",
    ])
      expect(stdout).toContain(part);
    expect([stdout.includes(TOKEN), toldOf(app)]).toEqual([false, []]);
    expect(await run(...args, "--send")).toMatchObject({ code: 0, stdout: expect.stringContaining("Sent.") });
    expect([toldOf(app).length, (await app.read()).metadata.annotations[ANNOTATION.notified]]).toEqual([1, undefined]);
  });

  test("a real Gitea shows each commit's fate, after one setting", async () => {
    const gitea = await startGitea();
    try {
      const repo = await gitea.createRepository("shop", FILES);
      const login = { url: repo.url, username: gitea.username, password: gitea.password };
      await cluster.create(
        secret("gitea", login, { namespace, labels: { "argocd.argoproj.io/secret-type": "repository" } }),
      );
      await cluster.create(configMap("argocd-cm", { "tercet.commitStatus": `gitea=${gitea.url}` }, { namespace }));
      const app = await deploy(FILES, { repoURL: repo.url, syncPolicy: { automated: {}, retry: { limit: 0 } } });
      const reaches = (sha: string, state: string) =>
        until(`the commit is a ${state}`, async () => {
          const statuses: { status: string }[] = await gitea.api("GET", `/repos/${repo.path}/statuses/${sha}`);
          return statuses.find(({ status }) => status === state);
        });
      expect(await reaches(repo.head(), "success")).toMatchObject({
        context: `tercet/${app.name}`,
        target_url: `https://cd.example.com/applications/${namespace}/${app.name}`,
      });
      const bad = repo.commit({ "all.yaml": configMap("settings", { "no spaces": "allowed" }) });
      await repo.push();
      await app.refresh();
      expect(await reaches(bad, "failure")).toMatchObject({ description: expect.stringContaining("settings") });
    } finally {
      await gitea.stop();
    }
  });
});

test("nothing is sent beside Argo CD's controller, and a tenant's settings run once that has gone", async () => {
  const team = await cluster.namespace("team");
  const argo = (inside: string) => deployment("argocd-notifications-controller", {}, { namespace: inside });
  const parameters = { "application.namespaces": team, "notificationscontroller.selfservice.enabled": "true" };
  const beside = await configured(argo, (inside) =>
    configMap("argocd-cmd-params-cm", parameters, { namespace: inside }),
  );
  onTestFinished(async () => {
    await beside.server.stop();
  });
  await cluster.create(
    configMap("argocd-notifications-cm", asData({ "service.webhook.own": { url: mock.url } }), { namespace: team }),
  );
  const app = await beside.deploy(FILES, {}, { ...to("on-created.own"), namespace: team });
  await beside.server.printed(/leaves notifications to it/);
  expect(toldOf(app)).toEqual([]);
  await cluster.delete(argo(beside.namespace));
  await told(app);
  const record = await until(
    "it is recorded",
    async () => (await app.read()).metadata.annotations[ANNOTATION.notified],
  );
  expect(record).toContain(`${app.name}:${team}:on-created:[0].`);
});
