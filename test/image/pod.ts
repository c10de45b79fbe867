// Does with buildah what a kubelet would do with the controller's container.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { cluster } from "../support/cluster.ts";
import { scratch } from "../support/scratch.ts";

const CONTAINER = process.env.TERCET_CONTAINER ?? "";
const ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

export const imageConfig = JSON.parse(execFileSync("buildah", ["inspect", CONTAINER], { encoding: "utf8" })).OCIv1
  .config;

/** Runs a command as the image's own user, and gives its output. */
export const inImage = (...command: string[]) =>
  execFileSync("buildah", ["run", CONTAINER, "--", ...command], { encoding: "utf8", stdio: "pipe" }).trim();

function folder(mode: number, files = {}) {
  const dir = scratch(files);
  chmodSync(dir, mode);
  return dir;
}

/** With the pod's user, arguments, variables and volumes, and its account's token as the only way to the cluster. */
export async function startPod({ metadata, spec }) {
  const [container] = spec.containers;
  const { namespace } = metadata;
  const token = (await cluster.kubectl(["create", "token", spec.serviceAccountName, "-n", namespace])).trim();
  const account = () => folder(0o755, { token, namespace, "ca.crt": cluster.ca });
  const volumes: Record<string, string> = Object.fromEntries(
    container.volumeMounts.map(({ mountPath }) => [mountPath, mountPath === ACCOUNT ? account() : folder(0o777)]),
  );
  const { hostname, port } = new URL(cluster.server);
  const env = [
    ...container.env.map(({ name, value = metadata.uid }) => `${name}=${value}`),
    `KUBERNETES_SERVICE_HOST=${hostname}`,
    `KUBERNETES_SERVICE_PORT=${port}`,
  ];
  const flags = [
    `--user=${spec.securityContext.runAsUser}:${spec.securityContext.runAsGroup}`,
    "--cap-drop=ALL",
    ...env.map((each) => `--env=${each}`),
    // Under chroot, buildah would follow the image's link /var/run on the host.
    ...Object.entries(volumes).map(([target, source]) => `--volume=${source}:${target.replace(/^\/var\/run/, "/run")}`),
  ];
  const child = spawn("buildah", ["run", ...flags, CONTAINER, "--", ...imageConfig.Entrypoint, ...container.args], {
    stdio: ["ignore", "inherit", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const exited = once(child, "close");

  /** The signal goes to the entry point, past buildah's own processes. */
  async function stop() {
    const descend = (pid: string): string => {
      const [next = "", name] = execFileSync("ps", ["-o", "pid=,comm=", "--ppid", pid]).toString().trim().split(/\s+/);
      return name === imageConfig.Entrypoint[0] ? next : descend(next);
    };
    if (child.exitCode === null) process.kill(Number(descend(String(child.pid))), "SIGTERM");
    return (await exited)[0];
  }
  return { volumes, log: () => log, stop, hasEnded: () => child.exitCode !== null };
}
