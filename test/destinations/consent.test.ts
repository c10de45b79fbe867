import { chmodSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { compare } from "../../src/library/index.ts";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap } from "../support/manifests.ts";
import { scratchFile } from "../support/scratch.ts";
import { serve } from "../support/serve.ts";
import { until } from "../support/until.ts";
import { base64, register } from "./support.ts";

test("a cluster Secret's program runs on the user's machine only with their consent", async () => {
  const { namespace, deploy } = await home();
  const apiVersion = "client.authentication.k8s.io/v1";
  const credential = { apiVersion, kind: "ExecCredential", status: { token: cluster.token } };
  const command = scratchFile("login", `#!/bin/sh\ntouch "$0.ran"\necho '${JSON.stringify(credential)}'\n`);
  chmodSync(command, 0o755);
  const config = { execProviderConfig: { command, apiVersion }, tlsClientConfig: { caData: base64(cluster.ca) } };
  const { name } = await register(namespace, { server: cluster.server, config });
  const app = await deploy({ "a.yaml": configMap("a") }, { destination: { name, namespace: "default" } });
  const run = (line: string) => tercet([...line.split(" "), "-n", namespace], cluster);

  for (const line of [`diff ${app.name}`, "doctor", "cluster audit"]) {
    const { code, stdout, stderr } = await run(line);
    expect([line, code, stdout + stderr]).toEqual([line, 2, expect.stringContaining("--allow-exec")]);
  }
  await expect(compare(app.manifest, { kubeconfig: cluster.kubeconfig, namespace })).rejects.toThrow("--allow-exec");
  const trial = await serve(namespace, cluster, "--read-only");
  await until("it has compared", async () =>
    (await trial.samples("argocd_cluster_connection_status")).some(({ value }) => value === 0),
  );
  await trial.stop();
  expect(existsSync(`${command}.ran`)).toBe(false);

  expect(await run(`diff ${app.name} --allow-exec`)).toMatchObject({ code: 1 });
  expect(existsSync(`${command}.ran`)).toBe(true);
});
