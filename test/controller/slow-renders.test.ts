import { createServer } from "node:http";
import { afterAll, expect, test } from "vitest";
import { listen } from "../git/support.ts";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, inNamespace } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
// No time limit may be what ends the waits below.
const limits = { "tercet.limits.renderSeconds": "3600", "tercet.limits.fetchSeconds": "3600" };
await cluster.create(inNamespace(namespace, configMap("argocd-cm", limits)));
afterAll((await start()).stop);

const automated = { syncPolicy: { automated: {} } };
const chart = (template: string | object) => ({
  "Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\n",
  "templates/a.yaml": template,
});
const ENDLESS = chart("{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}");

/** A Git server that lists its branch, and then never finishes sending it. */
async function trickling(commit: string) {
  const packet = (text: string) => (text.length + 4).toString(16).padStart(4, "0") + text;
  const fetches = { begun: 0, ended: 0 };
  const server = createServer(({ method }, response) => {
    const type = method === "GET" ? "advertisement" : "result";
    response.writeHead(200, { "content-type": `application/x-git-upload-pack-${type}` });
    const refs = packet(`${commit} refs/heads/main\0side-band-64k\n`);
    if (method === "GET") return void response.end(`${packet("# service=git-upload-pack\n")}0000${refs}0000`);
    fetches.begun++;
    response.write(packet("NAK\n"));
    const timer = setInterval(() => response.write(packet("\x02counting objects\n")), 500);
    response.on("close", () => {
      clearInterval(timer);
      fetches.ended++;
    });
  });
  return { fetches, url: `http://127.0.0.1:${await listen(server)}/a.git` };
}

test.concurrent("a server that trickles is named, and is dropped for a corrected repoURL", async () => {
  const good = repository({ "a.yaml": configMap("a") });
  const { url, fetches } = await trickling(good.head());
  const app = await deploy({ "a.yaml": "" }, { ...automated, repoURL: url, targetRevision: "main" });
  expect(await app.condition("SlowRenderWarning")).toContain(`an answer from ${url}`);
  await app.patch({ spec: { source: { repoURL: good.url } } });
  expect((await app.synced(good.head())).conditions).toBeUndefined();
  await until("the fetch is stopped", () => fetches.begun > 0 && fetches.ended === fetches.begun);
});

test.concurrent("a sync that waits for its render can be terminated", async () => {
  const { url, fetches } = await trickling("a".repeat(40));
  const app = await deploy({ "a.yaml": "" }, { repoURL: url, targetRevision: "main" });
  await app.patch({ operation: { sync: {} } });
  await app.reaches("syncs", ({ operationState }) => operationState?.phase === "Running" && fetches.begun);
  await app.patch({ status: { operationState: { phase: "Terminating" } } });
  const { operationState } = await app.reaches("has ended", (status) => status.operationState.finishedAt);
  expect(operationState).toMatchObject({ phase: "Failed", message: "The sync was terminated." });
  await cluster.delete(app.manifest);
});

test.concurrent("endless charts hold up no other, and the commit that mends one is deployed", async () => {
  const [first, second] = [await deploy(ENDLESS, automated), await deploy(ENDLESS, automated)];
  await first.reaches("waits", ({ conditions }) => conditions?.[0].message.includes("helm to finish"));
  const { stdout } = await tercet(["why", first.name, "-n", namespace], cluster);
  expect(stdout).toContain("The render is waiting for helm to finish.");
  await (await deploy(chart(configMap("a")), automated)).synced();
  await cluster.delete(second.manifest);
  expect((await first.synced(await first.push(chart(configMap("a"))))).conditions).toBeUndefined();
});
