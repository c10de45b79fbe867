import { expect, test } from "vitest";
import { registeredClusters } from "../../home/index.ts";
import { keepsConfig, shownConfig } from "./shown-config.ts";

test("a cluster shows the settings that Terraform compares, and keeps its credentials when they come back", () => {
  const awsAuthConfig = { clusterName: "prod", roleARN: "deploy" };
  const tlsClientConfig = { serverName: "api", insecure: true };
  const stored = {
    awsAuthConfig: { ...awsAuthConfig, secretKey: "hunter2" },
    bearerToken: "hunter2",
    tlsClientConfig,
    proxyUrl: "http://me:hunter2@proxy.invalid:3128",
  };
  const server = "https://eks.invalid";
  const metadata = { name: "eks", labels: { "argocd.argoproj.io/secret-type": "cluster" } };
  const data = { server: btoa(server), config: btoa(JSON.stringify(stored)) };
  const [cluster] = registeredClusters([{ apiVersion: "v1", kind: "Secret", metadata, data }]);
  const config = shownConfig(cluster);
  expect(config).toEqual({ awsAuthConfig, tlsClientConfig, proxyUrl: "http://proxy.invalid:3128" });
  expect(keepsConfig({ server, config }, cluster)).toBe(true);
  expect(keepsConfig({ server, config: { ...config, awsAuthConfig: { clusterName: "other" } } }, cluster)).toBe(false);
});
