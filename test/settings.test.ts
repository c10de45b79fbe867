import { once } from "node:events";
import { connect } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { Cluster, loadKubeconfig } from "../src/cluster/index.ts";
import { readHome } from "../src/home/index.ts";
import { startServer } from "../src/server/server.ts";
import { apiServer } from "./support/api.ts";
import { tercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { application, configMap, inNamespace } from "./support/manifests.ts";
import { repository } from "./support/repository.ts";
import { until } from "./support/until.ts";

async function started(options?: Parameters<typeof apiServer>[0]) {
  const api = await apiServer(options);
  onTestFinished(api.stop);
  const map = (name: string, data = {}) => inNamespace(api.namespace, configMap(name, data));
  const warned = (text: string) =>
    until(`a warning says "${text}"`, () => api.controller.home.warnings.find(({ message }) => message.includes(text)));
  return { ...api, map, warned };
}

const RULE = "resource.customizations.ignoreDifferences.ConfigMap";

test("settings that are deleted or no longer parse stay in force, with an error", async () => {
  const settings = { [RULE]: "jsonPointers: [/data/tuned]" };
  const { controller, map, warned, users } = await started({ settings, users: { ci: ["role:readonly"] } });
  const good = controller.home.settings;

  for (const [key, value] of Object.entries({ [RULE]: "jsonPointers: [", "tercet.limits.fileBytes": "64Mi" })) {
    await cluster.patch(map("argocd-cm"), { data: { [key]: value } });
    expect(await warned(key)).toMatchObject({ type: "SettingsError" });
    expect(controller.home.settings).toBe(good);
  }
  await cluster.patch(map("argocd-cm"), { data: { ...settings, "tercet.limits.fileBytes": null } });

  await cluster.delete(map("argocd-rbac-cm"));
  await cluster.delete(map("argocd-cm"));
  expect(await warned("has been deleted")).toMatchObject({ type: "SettingsError" });
  expect(controller.home.settings).toBe(good);
  expect(await users.ci.get("/api/v1/account/can-i/applications/get/a/b")).toEqual({ value: "yes" });

  await cluster.create(map("argocd-cm"));
  await until("the error is gone", () => controller.home.warnings.length === 0);
  expect(controller.home.settings.data).toEqual({});
});

test("a deleted argocd-secret is named to whoever logs in or has a token", async () => {
  const { namespace, anonymous, admin, password } = await started();
  await cluster.delete({ apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "argocd-secret" } });
  await until("the session ends", async () => (await admin.call("GET", "/api/v1/applications")).status === 401);
  const replies = [
    await admin.call("GET", "/api/v1/applications"),
    await anonymous.call("POST", "/api/v1/session", { username: "admin", password }),
  ];
  for (const { body } of replies) expect(body.message).toMatch(/argocd-secret in \S+ is missing\. Restore it/);
});

test("settings that may not be read are named", async () => {
  const admin = new Cluster(await loadKubeconfig({ kubeconfig: cluster.adminKubeconfig }));
  onTestFinished(() => admin.close());
  expect((await readHome(admin, "argocd")).warnings).toEqual([]);
  expect((await readHome(admin.as("nobody"), "argocd")).warnings).toEqual([
    { type: "SettingsWarning", message: expect.stringContaining("may not read argocd-cm") },
  ]);
});

test("a command that may not read the settings says so once, and goes on", async () => {
  const namespace = await cluster.namespace();
  const token = await cluster.kubectl(["create", "token", "default", "--namespace", namespace]);
  const input = application("shop", { repoURL: repository({ "a.yaml": configMap("a") }).url, namespace });
  const { code, stdout, stderr } = await tercet(["render", "-f", "-"], {
    kubeconfig: cluster.kubeconfigFor(token.trim()),
    input,
  });
  expect([code, stderr.match(/may not read argocd-cm/g)?.length], stderr).toEqual([0, 1]);
  expect(stdout).toContain("kind: ConfigMap");
});

test("a restriction that Tercet lacks keeps it from starting, and is an error where it runs", async () => {
  const { map, warned, start } = await started();
  await cluster.create(map("argocd-cmd-params-cm", { "server.listen.address": "127.0.0.1" }));
  expect(await warned("server.listen.address")).toMatchObject({ type: "SettingsError" });
  await expect(start()).rejects.toThrow(/server\.listen\.address.*--listen/);
});

test("the server keeps to the versions and ciphers of TLS, and adds the security policy", async () => {
  const { map, controller, url } = await started();
  const suite = "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384:TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384";
  const parameters = map("argocd-cmd-params-cm", {
    "server.tls.ciphers": suite,
    "server.content.security.policy": "img-src 'none'",
  });
  await cluster.create(parameters);
  const server = await startServer(controller, { host: "127.0.0.1", port: 0, secure: true });
  onTestFinished(() => server.close());
  const greets = (options: object) => {
    const socket = connect({
      host: "127.0.0.1",
      port: Number(new URL(server.url).port),
      rejectUnauthorized: false,
      ...options,
    });
    return once(socket, "secureConnect")
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  };
  const older = (ciphers: string) => greets({ maxVersion: "TLSv1.2", ciphers });
  expect([await older("AES256"), await older("AES128"), await greets({ minVersion: "TLSv1.3" })]).toEqual([
    true,
    false,
    true,
  ]);

  await cluster.patch(parameters, { data: { "server.tls.minversion": "1.3" } });
  await until("TLS 1.2 is refused", async () => !(await older("AES256")));
  expect(await greets({})).toBe(true);
  await until("both policies are sent", async () =>
    /^default-src 'none'.*, img-src 'none'$/.test(
      (await fetch(`${url}/api/version`)).headers.get("content-security-policy"),
    ),
  );
});
