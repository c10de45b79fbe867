import { execFile } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { ensurePrograms, packagePath } from "../src/platform/index.ts";
import { world } from "./cli/world.ts";
import { apiClient } from "./support/api.ts";
import { scratchHome, startTercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { configMap } from "./support/manifests.ts";
import { copyCheckout, install, installFromTarball } from "./support/package.ts";
import { repository } from "./support/repository.ts";
import { scratch, writeFiles } from "./support/scratch.ts";
import { serve } from "./support/serve.ts";
import { until } from "./support/until.ts";

const node = (cwd, args, env = {}) =>
  promisify(execFile)(process.execPath, args, { cwd, env: { PATH: process.env.PATH, HOME: scratchHome(), ...env } });

/** A chunk's hash depends on where `node_modules` lay. */
const filesOf = ({ root }) =>
  readdirSync(root, { recursive: true })
    .map((path) => path.replace(/-[\w-]{8}\.(js|css)$/, ".$1"))
    .sort();

let tarball;
beforeAll(async () => {
  tarball = await installFromTarball();
});

test("the command starts without loading the schemas or the YAML parser", () => {
  const read = (name) => readFileSync(join(tarball.root, "dist", name), "utf8");
  const chunks = [...read("tercet.js").matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g)].map(([, name]) => name);
  expect(chunks).not.toEqual([]);
  expect(chunks.filter((name) => /ZodError|YAMLException/.test(read(name)))).toEqual([]);
});

test("an install adds only what cannot be bundled, and has the licences of the rest", () => {
  const lock = JSON.parse(readFileSync(join(tarball.project, "package-lock.json"), "utf8"));
  const installed = Object.keys(lock.packages).flatMap((path) => path.split("node_modules/").slice(1));
  expect(installed.sort()).toEqual(["@types/emscripten", "jq-wasm", "tercet", "wasmoon"]);

  const dist = join(tarball.root, "dist");
  const sources = readdirSync(packagePath("src"), { recursive: true }).filter((path) => /(?<!\.test)\.ts$/.test(path));
  const code = sources.map((path) => readFileSync(packagePath("src", path), "utf8")).join("\n");
  const imported = code.match(/(?<=^import (?!type ).* from ")(?!node:|\.)(?:@[^/]+\/)?[^/"]+/gm);
  const bundled = imported.filter((name) => !installed.includes(name));
  const licenses = readFileSync(join(dist, "licenses.md"), "utf8");
  expect(bundled).toContain("zod");
  expect(bundled.filter((name) => !licenses.includes(`\n## ${name} - `))).toEqual([]);
  expect(licenses).toContain(readFileSync(packagePath("node_modules/zod/LICENSE"), "utf8").trim());
  expect(readFileSync(join(dist, "ui/licenses.md"), "utf8")).toContain("## react - ");
});

test("the library's example runs in another project", async () => {
  const app = await world({ "a.yaml": configMap("a") });
  copyFileSync(join(tarball.root, "examples/library.mjs"), join(tarball.project, "example.mjs"));
  const { stdout } = await node(tarball.project, ["example.mjs", app.file, "--sync"], {
    KUBECONFIG: cluster.kubeconfig,
  });
  expect(stdout.split("\n").slice(0, 5)).toEqual([
    'merged: {"colour":"blue","debug":"on"}',
    "health: Degraded",
    `${app.namespace} is OutOfSync`,
    "  create ConfigMap a",
    expect.stringMatching(/^Succeeded: /),
  ]);
  expect(await app.configMap("a")).toBeDefined();
});

test("the library's types need no other package, and catch a mistake", async () => {
  const consumer = `
    import { compare, type Reason, sync, TercetError } from "tercet";
    export const reason: Reason | undefined = (await compare("", { explain: true })).resources[0]?.fields[0]?.reason;
    export const isOurs = (error: unknown) => error instanceof TercetError && error.message;
    // @ts-expect-error
    await sync({}, { dryrun: true, signal: AbortSignal.abort() });`;
  const compilerOptions = { strict: true, module: "nodenext", types: [], noEmit: true, skipDefaultLibCheck: true };
  writeFiles(tarball.project, { "use.ts": consumer, "tsconfig.json": { compilerOptions, files: ["use.ts"] } });
  const checked = await node(tarball.project, [packagePath("node_modules/typescript-7/bin/tsc")]).catch(
    (error) => error,
  );
  expect([checked.stdout, checked.code]).toEqual(["", undefined]);
});

// It installs and builds the whole project once more, so scripts/test-versions.sh runs it and "npm test" does not.
test.runIf(process.env.TERCET_TEST_GIT_URL)("from a Git URL it has the same files", { timeout: 600_000 }, async () => {
  const repo = repository();
  copyCheckout(repo.dir);
  repo.commit({});
  expect(filesOf(await install(`git+${repo.url}`))).toEqual(filesOf(tarball));
});

test("once installed, its UI, spawner, jq and Lua work", async () => {
  const { namespace, deploy } = await home();
  const script = { "resource.customizations.health.ConfigMap": 'return { status = "Suspended" }' };
  await cluster.create(
    configMap("argocd-cm", script, { namespace, labels: { "app.kubernetes.io/part-of": "argocd" } }),
  );
  const ignoreDifferences = [{ kind: "ConfigMap", jqPathExpressions: [".data.key"] }];
  const app = await deploy({ "a.yaml": configMap("a") }, { ignoreDifferences, syncPolicy: { automated: {} } });
  const server = await serve(namespace, { kubeconfig: cluster.kubeconfig, bin: tarball.bin });
  await app.synced();
  await cluster.patch(await app.live(configMap("a")), { data: { key: "edited" } });
  await app.reaches("has the script's health", ({ health }) => health?.status === "Suspended");
  expect((await app.settled()).status.sync.status).toBe("Synced");
  const [, asset] = /src="([^"]+\.js)"/.exec(await (await fetch(server.url)).text());
  expect((await fetch(new URL(asset, server.url))).headers.get("content-type")).toContain("javascript");
  expect(await server.stop()).toMatchObject({ code: 0 });
});

test("the demo gives the whole tour, leaves applications to explore, and on Ctrl-C leaves nothing behind", {
  timeout: 400_000,
}, async () => {
  await ensurePrograms(["sops"], console.error);
  const [home, TMPDIR] = [scratchHome(), scratch()];
  const demo = startTercet(["demo"], { home, env: { TMPDIR }, bin: tarball.bin });
  await until("the tour is over", () => /Ctrl-C/.test(demo.output.stdout) || /^error/m.test(demo.output.stderr), 360);
  const [, url, password] = await demo.printed(/(http:\S+)\s+Username: admin\s+Password: (\S+)/);
  expect(await (await fetch(url)).text()).toContain("<title>Tercet</title>");
  const { token } = await apiClient(url).ok("POST", "/api/v1/session", { username: "admin", password });
  const { items } = await apiClient(url, token).get("/api/tercet/v1/applications?sort=name&sync=OutOfSync");
  expect(items.map(({ name }) => name)).toEqual(["billing", "catalog", "checkout", "mailer", "search"]);

  const { code, stdout, stderr } = await demo.stop("SIGINT");
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(
    /hook Job shop\/migrate succeeded.*wave 0: Coupon shop\/welcome.*wave 1: Deployment shop\/web/s,
  );
  expect(stdout).toMatch(/✓ shop is Synced and Healthy.*✓ Tercet put nginx:\S+ back/s);
  expect(stdout).toMatch(/data\.banner +removed.*Last applied.*foreign +data\.debug.*lost banner, and kept debug/s);
  expect(stdout).toMatch(/FieldConflictWarning: .*Remove replicas from Git.*web still has 4/s);
  expect(stdout).toMatch(/✓ shop-north and shop-south are Synced.*The set has added shop-west/s);
  expect(stdout).toMatch(/password: ENC\[.*✓ The Secret in the cluster holds the password/s);
  expect([readdirSync(TMPDIR), readdirSync(join(home, ".cache/tercet"))]).toEqual([[], ["programs"]]);
});
