// A control plane, a repository and the built product, for one scenario.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { dump } from "js-yaml";
import pLimit from "p-limit";
import { ensurePrograms } from "../src/platform/index.ts";
import { kubeconfigText, startControlPlane } from "../src/sandbox/index.ts";
import { adminClient, type Target } from "../test/support/admin-client.ts";
import { auditReader } from "../test/support/audit.ts";
import { until } from "../test/support/until.ts";
import { report, seconds } from "./measure.ts";
import { names, namespaceOf, placed } from "./workload.ts";

type Manifest = Exclude<Target, string>;
type Client = ReturnType<typeof adminClient>;
type Files = Record<string, string | object[]>;

const BUNDLE = resolve(process.env.TERCET_DIST ?? "dist", "tercet.js");
const LOOP_DELAY = new URL("loop-delay.mjs", import.meta.url).href;
const QUIET_MS = 3000;

// In memory where possible, so that the disk's speed is no part of any figure.
const root = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "tercet-bench-"));
process.once("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

function repositoryIn(dir: string) {
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", dir, "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", ...args]);
  mkdirSync(dir);
  git("init", "--quiet", "--initial-branch=main");
  return {
    dir,
    url: pathToFileURL(dir).href,
    commit(files: Files) {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(dir, name)), { recursive: true });
        const text = typeof content === "string" ? content : content.map((object) => dump(object)).join("---\n");
        writeFileSync(join(dir, name), text);
      }
      git("add", "--", ...Object.keys(files));
      git("commit", "--quiet", "--message", "Change the manifests");
    },
  };
}

/** Tercet and the bare client both log in as this account, whose requests the audit log shows. */
async function accountToken(admin: Client): Promise<string> {
  const metadata = { name: "tercet", namespace: "default" };
  const account = { apiVersion: "v1", kind: "ServiceAccount", metadata };
  const binding = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: "tercet" },
    roleRef: { kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  };
  for (const object of [account, binding]) await admin.create(object);
  const request = { spec: { expirationSeconds: 86_400 } };
  return (await admin.request("POST", `${await admin.pathOf(account)}/token`, request)).body.status.token;
}

const createAll = (client: Client, objects: Manifest[]) => pLimit(16).map(objects, client.create);

async function startRig() {
  const dir = mkdtempSync(join(root, "rig-"));
  const programs = await ensurePrograms(["kubectl", "helm"], console.error);
  const plane = await startControlPlane({ dir: join(dir, "cluster"), audit: true });
  const admin = adminClient(plane);
  const kubeconfig = join(dir, "kubeconfig");
  const token = await accountToken(admin);
  writeFileSync(kubeconfig, kubeconfigText(plane.server, plane.ca, { token }));
  for (const name of new Set(names(10_000).map(namespaceOf)))
    await admin.create({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
  const PATH = `${dirname(programs.helm)}:${process.env.PATH}`;
  const env = { PATH, HOME: dir, KUBECONFIG: kubeconfig, NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS };
  const requests = auditReader(plane.auditLog);
  const stops = [() => plane.stop()];

  async function run(program: string, args: string[], goodCodes = [0]) {
    const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
    const [stderr, [code]] = await Promise.all([textOf(child.stderr), once(child, "close")]);
    if (!goodCodes.includes(code)) throw new Error(`${program} ${args.join(" ")} ended with ${code}\n${stderr}`);
  }
  const tercet = (...args: string[]) => run(process.execPath, [BUNDLE, ...args]);

  async function serve(interval = "30s") {
    const logPath = join(dir, "serve.log");
    const log = openSync(logPath, "w");
    const startedAt = Date.now();
    const args = [BUNDLE, "serve", "--allow-local-repos", "--listen", "127.0.0.1:0", "--interval", interval];
    const child = spawn(process.execPath, ["--import", LOOP_DELAY, ...args], { env, stdio: ["ignore", log, log] });
    closeSync(log);
    const exited = once(child, "close").then(() => {
      const delay = /^worst delay (\S+)$/m.exec(readFileSync(logPath, "utf8"))?.[1];
      report("the event loop's worst delay", Number(delay), "ms", 250);
    });
    const stop = async () => {
      child.kill();
      await exited;
    };
    stops.unshift(stop);
    const url = await until(
      "serve listens",
      () => /listening on (http:[\d./:]+)/.exec(readFileSync(logPath, "utf8"))?.[1],
    );
    return { pid: child.pid ?? 0, url, startedAt, stop };
  }

  /** Waits until every application is Synced and Healthy, and gives the time of the last write to one. */
  async function converged() {
    const lastWrite = () =>
      requests().findLast(({ resource, verb }) => resource === "applications" && verb === "patch")?.at;
    for (const giveUpAt = Date.now() + 3_600_000; Date.now() < giveUpAt; ) {
      // The audit log is asked first, since a list of all applications would slow what is being measured.
      const at = lastWrite();
      await sleep(QUIET_MS);
      if (at === undefined || at !== lastWrite()) continue;
      const applications = await admin.list("argoproj.io/v1alpha1", "Application", "argocd");
      const isDone = ({ operation, status }: (typeof applications)[0]) =>
        !operation && status?.sync?.status === "Synced" && status.health?.status === "Healthy";
      if (applications.every(isDone)) return at;
    }
    throw new Error("The applications did not become Synced in an hour.");
  }

  return {
    ...admin,
    dir,
    repository: repositoryIn(join(dir, "repository")),
    requests,
    tercet,
    // It ends with 1, since it would take the tracking annotations off.
    kubectlDiff: (...args: string[]) => run(programs.kubectl, ["diff", ...args], [0, 1]),
    createAll: (objects: Manifest[]) => createAll(admin, objects),
    bareClient: adminClient({ ...plane, token }),
    serve,
    converged,
    async declare(applications: Manifest[]) {
      await tercet("install", "--crds-only");
      await createAll(admin, applications);
    },
    async stop() {
      for (const stop of stops) await stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;

export async function withRig<T>(use: (rig: Rig) => Promise<T>) {
  const rig = await startRig();
  return use(rig).finally(() => rig.stop());
}

/** The seconds in which a bare client, with 16 requests at a time, creates these objects in an empty cluster. */
export const floorOf = (objects: Manifest[]) =>
  withRig(({ bareClient }) => seconds(() => createAll(bareClient, objects.map(placed))));
