import { KeyObject, webcrypto } from "node:crypto";
import { createServer } from "node:https";
import { BasicConstraintsExtension, X509CertificateGenerator } from "@peculiar/x509";
import { expect, onTestFinished, test } from "vitest";
import { Http } from "../../src/cli/client/http.ts";
import { Cluster } from "../../src/cluster/index.ts";
import { createAuthority, issueCertificate } from "../../src/sandbox/index.ts";
import { discoverProvider } from "../../src/server/auth/sign-on/provider.ts";
import { gitStore, listen } from "../git/support.ts";
import { renderer } from "./support.ts";

/** An authority that a root has signed. The root itself is in nobody's hands. */
async function intermediate() {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const newKeys = () => webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const [root, keys] = [await newKeys(), await newKeys()];
  const certificate = await X509CertificateGenerator.create({
    subject: "CN=intermediate",
    issuer: "CN=root",
    notBefore: new Date(Date.now() - 3600_000),
    publicKey: keys.publicKey,
    signingKey: root.privateKey,
    signingAlgorithm: algorithm,
    extensions: [new BasicConstraintsExtension(true, undefined, true)],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: "sec1", format: "pem" }).toString();
  return { cert: certificate.toString("pem"), key };
}

const authority = await intermediate();
const stranger = await createAuthority("intermediate");
const identity = await issueCertificate(authority, { name: "server", hosts: ["127.0.0.1"] });
let requests = 0;
const server = createServer(identity, (_request, response) => {
  requests++;
  response.writeHead(404).end();
});
const host = `127.0.0.1:${await listen(server)}`;
const url = `https://${host}`;

const fromSource = (source) => (ca: string) =>
  renderer().render(
    { targetRevision: "1.0.0", ...source },
    { repositories: { secrets: [], certificates: { "127.0.0.1": ca } } },
  );

test.each(
  Object.entries({
    "a cluster": (ca) => {
      const cluster = new Cluster({ server: url, ca, token: "token" });
      onTestFinished(() => cluster.close());
      return cluster.version();
    },
    "a Git server": (ca) =>
      gitStore()
        .open(`${url}/a.git`, { certificates: { "127.0.0.1": ca } })
        .check(),
    "a chart repository": fromSource({ repoURL: url, chart: "web" }),
    "a registry": fromSource({ repoURL: `${host}/charts`, chart: "web" }),
    "a provider of single sign-on": (rootCA) =>
      discoverProvider({
        settings: { "oidc.config": JSON.stringify({ issuer: url, clientID: "tercet", rootCA }) },
        resolved: (value) => value,
      }),
    "Tercet's own server": (ca) => new Http({ url, ca }).call("GET", "/api/version"),
  }),
)("%s is trusted through an intermediate authority, and through no other", async (_name, ask) => {
  requests = 0;
  await expect(ask(stranger.cert)).rejects.toThrow();
  expect(requests).toBe(0);
  await expect(ask(authority.cert)).rejects.toThrow();
  expect(requests).toBeGreaterThan(0);
});
