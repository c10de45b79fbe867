import { describe, expect, test } from "vitest";
import { registeredClusters } from "./clusters.ts";
import { resolveDestination, UnregisteredCluster } from "./destination.ts";
import { homeFrom } from "./home.ts";

const base64 = (text: string) => Buffer.from(text).toString("base64");
const server = "https://prod.example.com";

const secret = (name: string, fields: Record<string, string>) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "cluster" } },
  data: Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, base64(value)])),
});

const read = (config: object | string, address = server) =>
  registeredClusters([
    secret("prod", { server: address, config: typeof config === "string" ? config : JSON.stringify(config) }),
  ])[0];

test("reads a Secret as Argo CD writes it", () => {
  const config = JSON.stringify({
    username: "me",
    password: "pw",
    bearerToken: "",
    tlsClientConfig: { insecure: false, caData: null },
  });
  const fields = {
    server: `${server}/`,
    name: "prod",
    namespaces: "a, b,",
    clusterResources: "true",
    project: "team",
    config,
  };
  expect(registeredClusters([secret("prod", fields)])).toMatchObject([
    {
      server,
      name: "prod",
      namespaces: ["a", "b"],
      clusterResources: true,
      project: "team",
      connection: { server, username: "me", password: "pw" },
    },
  ]);
});

test("reads the keys of config in any letter case, and leaves those of env alone", () => {
  const config = { BearerToken: "t", TLSClientConfig: { Insecure: true, servername: "api" } };
  expect(read(config).connection).toMatchObject({ token: "t", insecure: true, tlsServerName: "api" });
  const exec = { Command: "login", APIVersion: "v1", Env: { Command: "kept" } };
  expect(read({ execproviderconfig: exec }).connection.exec).toMatchObject({ command: "login", env: exec.Env });
});

test.each([
  ['{"bearerToken": hunter2}', "config is not valid JSON"],
  [{ bearerToken: ["hunter2"] }, "config.bearerToken is wrong"],
  [{ tlsClientConfig: { keyData: "hunter2" } }, "expected PEM text"],
  [{ tlsClientConfig: { keyData: base64("-----BEGIN hunter2") } }, "only one of certData and keyData"],
  [{ proxyUrl: "ftp://me:hunter2@proxy" }, "expected an http, https or socks5 URL"],
  [{ awsAuthConfig: { profile: "hunter2" } }, "names no cluster"],
  [{ execProviderConfig: { command: "argocd-k8s-auth", apiVersion: "v", args: ["aws", "--hunter2"] } }, "takes only"],
  [{ execProviderConfig: { command: "argocd-k8s-auth", apiVersion: "v", args: ["hunter2"] } }, "Use aws, gcp or azure"],
])("the config %j is refused without being quoted", (config, cause) => {
  const { problem, connection } = read(config) ?? {};
  expect(problem).toContain("The cluster Secret argocd/prod cannot be used");
  expect(problem).toContain(cause);
  expect(problem).not.toContain("hunter2");
  expect(connection).toBeUndefined();
});

test.each([
  [
    ["aws", "--cluster-name", "prod", "--role-arn=arn:1"],
    {},
    "aws eks get-token --cluster-name=prod --role-arn=arn:1 --output=json",
  ],
  [["gcp"], {}, "gke-gcloud-auth-plugin --use_application_default_credentials"],
  [
    ["azure"],
    { AAD_LOGIN_METHOD: "spn", AAD_SERVER_APPLICATION_ID: "id", AAD_ENVIRONMENT_NAME: "" },
    "kubelogin get-token --login=spn --server-id=id",
  ],
])("argocd-k8s-auth %j becomes the cloud's own program", (args, env, line) => {
  const execProviderConfig = {
    command: "/usr/local/bin/argocd-k8s-auth",
    apiVersion: "client.authentication.k8s.io/v1beta1",
    args,
    env,
  };
  const connection = read({ bearerToken: "unused", execProviderConfig })?.connection;
  expect([connection?.exec?.command, ...(connection?.exec?.args ?? [])].join(" ")).toBe(line);
  expect(connection).toMatchObject({ exec: { env } });
  expect(connection?.token).toBeUndefined();
});

describe("a destination", () => {
  const secrets = [
    secret("a", { server, name: "prod" }),
    secret("b", { server: "https://one", name: "twin" }),
    secret("c", { server: "https://two", name: "twin" }),
    secret("d", { server: "nonsense", name: "broken" }),
  ];
  const resolve = (destination: object) =>
    resolveDestination(homeFrom("argocd", [], secrets), destination, "https://10.0.0.1");

  test("is found by server or by name, whatever other Secrets hold", () => {
    expect(resolve({ server: `${server}/` }).name).toBe("prod");
    expect(resolve({ name: "prod" }).server).toBe(server);
    expect(resolve({ name: "broken" }).problem).toContain("server is no http or https URL");
  });

  test("at the local cluster's real address is in-cluster, so that a project's rules for that bind it", () => {
    expect(resolve({ server: "https://10.0.0.1" })).toMatchObject({
      name: "in-cluster",
      server: "https://kubernetes.default.svc",
    });
  });

  test("that is unknown or ambiguous is refused", () => {
    expect(() => resolve({ name: "prd" })).toThrow(UnregisteredCluster);
    expect(() => resolve({ name: "prd" })).toThrow(/Did you mean.*prod/);
    expect(() => resolve({ name: "twin" })).toThrow('2 clusters are named "twin"');
  });
});
