import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { TercetError } from "../model/index.ts";
import { ensurePrograms, type OnProgress } from "../platform/index.ts";
import { Components, COMPONENTS, PortTakenError } from "./components.ts";
import { type Credentials, kubeconfigText, writeCredentials } from "./credentials.ts";
import { apiServerFlags, controllerManagerFlags, etcdFlags, loopbackUrl, type Ports } from "./flags.ts";
import { answers, type Endpoint } from "./probe.ts";

export interface ControlPlaneOptions {
  /** For keys, data and logs. The caller owns it, and removes it after `stop()`. */
  readonly dir: string;
  /** Logs the requests of everyone but the administrator and the control plane itself to `auditLog`. */
  readonly audit?: boolean;
  readonly onProgress?: OnProgress;
  /** Gives up the start, and ends what was started. */
  readonly signal?: AbortSignal;
}

export interface ControlPlane extends Endpoint, Credentials {
  /** The path of the administrator's kubeconfig. */
  readonly kubeconfig: string;
  readonly auditLog: string;
  /** Aborts, with the cause as its reason, when one of the programs ends by itself. */
  readonly failed: AbortSignal;
  /** Kills the API server and starts it again, on the same port and data. */
  restartApiServer(whileDown?: () => Promise<void>): Promise<void>;
  stop(): Promise<void>;
}

const PORT_TRIES = 5;

async function launch(components: Components, dir: string, options: ControlPlaneOptions): Promise<ControlPlane> {
  const { audit = false, onProgress, signal } = options;
  for (const stale of ["etcd", "audit.log", ...COMPONENTS.map((name) => `${name}.log`)]) {
    await rm(join(dir, stale), { recursive: true, force: true });
  }
  const credentials = await writeCredentials(dir);
  const ports = await freePorts();
  const endpoint = { server: loopbackUrl(ports.api), ca: credentials.authority.cert, token: credentials.token };
  const { server, ca, token } = endpoint;
  const kubeconfig = join(dir, "kubeconfig");
  await writeFile(kubeconfig, kubeconfigText(server, ca, { token }), { mode: 0o600 });
  await writeFile(join(dir, "system.kubeconfig"), kubeconfigText(server, ca, credentials.identity), { mode: 0o600 });

  const startApiServer = (signal?: AbortSignal): Promise<void> => {
    components.start("kube-apiserver", apiServerFlags(ports, audit));
    return components.untilReady("kube-apiserver", () => answers(endpoint, "/readyz"), signal);
  };
  onProgress?.(`Starting etcd and kube-apiserver on ${server}`);
  components.start("etcd", etcdFlags(ports));
  await startApiServer(signal);

  onProgress?.("Starting kube-controller-manager");
  components.start("kube-controller-manager", controllerManagerFlags());
  const firstWork = "/api/v1/namespaces/default/serviceaccounts/default";
  await components.untilReady("kube-controller-manager", () => answers(endpoint, firstWork), signal);

  return {
    ...endpoint,
    ...credentials,
    kubeconfig,
    auditLog: join(dir, "audit.log"),
    failed: components.failed,
    async restartApiServer(whileDown) {
      await components.stop("kube-apiserver");
      try {
        await whileDown?.();
      } finally {
        await startApiServer();
      }
    },
    stop: () => components.stop(...COMPONENTS),
  };
}

/** Starts an empty, real Kubernetes control plane on loopback. Its programs end when this process does. */
export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const paths = await ensurePrograms(COMPONENTS, options.onProgress, options.signal);
  const dir = resolve(options.dir);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  for (let tries = 1; ; tries++) {
    const components = new Components(dir, paths);
    try {
      return await launch(components, dir, options);
    } catch (error) {
      await components.stop(...COMPONENTS);
      if (tries === PORT_TRIES || !(error instanceof PortTakenError)) throw error;
    }
  }
}

const isFree = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const server = createServer().once("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });

/** Below the range that the kernel hands out, so that no connection takes a port while its server restarts. */
async function freePorts(): Promise<Ports> {
  for (let tries = 0; tries < 100; tries++) {
    const api = randomInt(20_000, 30_000);
    const ports = { api, etcd: api + 1, peer: api + 2 };
    if ((await Promise.all(Object.values(ports).map(isFree))).every(Boolean)) return ports;
  }
  throw new TercetError("The sandbox cannot listen on 127.0.0.1: it found no free ports between 20000 and 30000.");
}
