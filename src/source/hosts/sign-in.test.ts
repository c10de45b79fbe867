import { generateKeyPairSync } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { answer, hostContext, mockHost, secret, tokenRef } from "../../../test/support/hosts.ts";
import { createAuthority, issueCertificate } from "../../sandbox/certificates.ts";
import { pluginParameters, pullRequestParameters, scmProviderParameters } from "./index.ts";
import { tokenOrOwn } from "./sign-in.ts";

const TYPE = "argocd.argoproj.io/secret-type";
const PULLS = "/api/v3/repos/acme/shop/pulls";
const github = (api, more = { tokenRef }) => ({ github: { api, owner: "acme", repo: "shop", ...more } });
const configMap = (name, data) => ({ kind: "ConfigMap", metadata: { name, namespace: "argocd" }, data });

test.each([
  [{ rules: { enabled: false } }, {}, "enable.scm.providers"],
  [{ rules: { allowedProviders: ["https://git.example.test"] } }, {}, "is not an allowed provider"],
  [{ rules: { strictTokenRefs: true } }, {}, "scm-creds"],
  [{ set: { namespace: "tenant" } }, {}, 'Secret "host" was not found in namespace tenant'],
  [{ token: "" }, {}, 'has no value for the key "token"'],
  [{}, { filters: [{ branchMatch: "(?=x)" }] }, "is not an RE2 expression"],
  [{}, { gitlab: {} }, "needs exactly one of"],
  [{}, { github: undefined }, "needs exactly one of"],
  [{}, github("git.example.test"), "is not an https:// or http:// URL"],
])("with %j and %j nothing is sent", async (context, more, message) => {
  const { api, requests } = await mockHost({});
  for (const generate of [pullRequestParameters, scmProviderParameters]) {
    await expect(generate({ ...github(api), ...more }, hostContext(context))).rejects.toThrow(message);
  }
  expect(requests).toEqual([]);
});

test("an allowed provider gets a token that is labelled for it", async () => {
  const { api, requests } = await mockHost({ [PULLS]: [] });
  const objects = [secret("host", { token: "labelled" }, { [TYPE]: "scm-creds" })];
  await pullRequestParameters(
    github(api),
    hostContext({ objects, rules: { strictTokenRefs: true, allowedProviders: [api] } }),
  );
  expect(requests).toMatchObject([{ headers: { authorization: "Bearer labelled" } }]);
});

test("awsCodeCommit is refused by name", async () => {
  await expect(scmProviderParameters({ awsCodeCommit: {} }, hostContext())).rejects.toThrow(
    "not support awsCodeCommit",
  );
});

test.each(["github", "gitlab", "gitea"])(
  "Tercet's own token for %s goes to no address of a set's choice",
  async (host) => {
    const variable = `${host.toUpperCase()}_TOKEN`;
    vi.stubEnv(variable, "own-marker");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { api, requests } = await mockHost({});
    const generator = {
      [host]: { api, owner: "acme", repo: "shop", project: "1", organization: "acme", group: "acme" },
    };
    await expect(pullRequestParameters(generator, hostContext())).rejects.toThrow("answered 404");
    await expect(
      pullRequestParameters({ ...generator, continueOnRepoNotFoundError: true }, hostContext()),
    ).rejects.toThrow(variable);
    await expect(scmProviderParameters(generator, hostContext())).rejects.toThrow(variable);
    expect(requests).toHaveLength(1);
    expect(JSON.stringify(requests)).not.toContain("own-marker");
    expect(await tokenOrOwn(undefined, { variable, atHome: true, needed: true }, hostContext())).toBe("own-marker");
  },
);

test("a GitHub App signs in, and a tenant cannot take it to another server", async () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const other = await mockHost({});
  const { api, requests } = await mockHost({
    "/api/v3/orgs/acme/installation": { id: 7 },
    "/api/v3/app/installations/7/access_tokens": answer(201, { token: "of-the-app" }),
    "/api/v3/orgs/acme/repos": [],
  });
  const fields = {
    githubAppID: "1",
    githubAppPrivateKey: privateKey.export({ type: "pkcs1", format: "pem" }),
    githubAppEnterpriseBaseUrl: `${api}/api/v3`,
  };
  const context = hostContext({
    objects: [secret("app", fields, { [TYPE]: "repo-creds" })],
    set: { namespace: "tenant" },
  });
  const generate = (more) =>
    scmProviderParameters({ github: { organization: "acme", appSecretName: "app", ...more } }, context);
  expect(await generate({})).toEqual([]);
  expect(requests.at(-1).headers.authorization).toBe("Bearer of-the-app");
  await expect(generate({ api: other.api })).rejects.toThrow("is not for");
  await expect(generate({ appSecretName: "host" })).rejects.toThrow("repo-creds");
  expect(other.requests).toEqual([]);
});

test("a private certificate needs caRef or insecure", async () => {
  const authority = await createAuthority("hosts");
  const tls = await issueCertificate(authority, { name: "host", hosts: ["127.0.0.1"] });
  const { api } = await mockHost({ "/api/v4/projects/1/merge_requests": [] }, tls);
  const context = hostContext({ objects: [configMap("trust", { ca: authority.cert })] });
  const generate = (more) => pullRequestParameters({ gitlab: { api, project: "1", ...more } }, context);
  await expect(generate({})).rejects.toThrow("Add its CA");
  expect([
    await generate({ insecure: true }),
    await generate({ caRef: { configMapName: "trust", key: "ca" } }),
  ]).toEqual([[], []]);
});

describe("a plugin", () => {
  async function ask(reply, data = {}, set = {}) {
    const { api, requests } = await mockHost({ "/tenants/api/v1/getparams.execute": reply });
    const objects = [
      configMap("tenants", { baseUrl: `${api}/tenants`, token: "$plugin.token", ...data }),
      secret("argocd-secret", { "plugin.token": "sesame" }),
    ];
    const generator = { configMapRef: { name: "tenants" }, input: { parameters: { max: 2 } } };
    return { found: await pluginParameters(generator, hostContext({ objects, set })), requests };
  }
  const output = (parameters) => ({ output: { parameters } });

  test("gets the set's name, the input and the token", async () => {
    const { found, requests } = await ask(output([{ db: { size: 5 } }]));
    expect(found).toEqual([{ db: { size: 5 }, generator: { input: { parameters: { max: 2 } } } }]);
    expect(requests).toMatchObject([
      {
        method: "POST",
        headers: { authorization: "Bearer sesame" },
        body: '{"applicationSetName":"previews","input":{"parameters":{"max":2}}}',
      },
    ]);
  });

  test("may answer with an empty list, and with any key", async () => {
    expect((await ask(output([]), { token: "$host:token" })).found).toEqual([]);
    const { found } = await ask('{"output":{"parameters":[{"__proto__":"a"}]}}', {}, { goTemplate: false });
    expect(found.map(Object.keys)).toEqual([["__proto__"]]);
  });

  test.each([{}, { output: {} }, output(null), output({}), output([null]), output([[]]), "", "<h1>Back soon</h1>"])(
    "that answers %j is an error",
    (reply) => expect(ask(reply)).rejects.toThrow("wrong shape"),
  );

  test.each([
    [
      { token: "written-out" },
      /^ConfigMap tenants: token must refer to a Secret\. Write \$key for argocd-secret, or \$secret:key\.$/,
    ],
    [{ token: "$other" }, 'no value for the key "other"'],
    [{ baseUrl: "" }, 'no value for the key "baseUrl"'],
    [{ requestTimeout: "30s" }, "whole number of seconds"],
  ])("with %j is not asked", (data, message) => expect(ask(output([]), data)).rejects.toThrow(message));
});
