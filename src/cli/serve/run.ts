import { loadKubeconfig } from "../../cluster/index.ts";
import { compileLess, keepHeapSmall } from "../../platform/index.ts";
import { watchArgoStop } from "../../setup/index.ts";
import type { ServeFlags } from "./flags.ts";

export async function serve(flags: ServeFlags): Promise<void> {
  keepHeapSmall();
  compileLess();
  if (!flags.standby || (await standsBy(flags))) await run(flags);
}

/** Serves read-only for as long as Argo CD's controller runs. False if the process was told to end meanwhile. */
async function standsBy(flags: ServeFlags): Promise<boolean> {
  // It brings along all that a command needs to talk to a terminal.
  const { withCluster } = await import("../connect.ts");
  return withCluster(flags, async (cluster) => {
    const relieved = await watchArgoStop(cluster, flags.namespace);
    return relieved.aborted || (await run({ ...flags, readOnly: true, allowExec: true }, relieved)) === "relieved";
  });
}

/** A wrong kubeconfig is told before the controller's code is loaded, which takes longer. */
async function run(flags: ServeFlags, relieved?: AbortSignal): Promise<"ended" | "relieved"> {
  // A read-only run is a trial on the user's own machine. The controller itself trusts its home namespace.
  const consent = async (): Promise<boolean> => !flags.readOnly || Boolean(flags.allowExec);
  const connection = { ...(await loadKubeconfig(flags)), consent };
  return (await import("./controller.ts")).runController(flags, connection, relieved);
}
