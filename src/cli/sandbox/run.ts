import { ensurePrograms, type ProgramName, programsFolder, shellQuoted } from "../../platform/index.ts";
import { sandboxDown, sandboxStatus, sandboxUp } from "../../sandbox/index.ts";

const say = (message: string): void => void process.stderr.write(`${message}\n`);
const print = (line: string): void => void process.stdout.write(`${line}\n`);

/** An installer has a process group of its own, which Ctrl-C does not reach by itself. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(name, () => {
      controller.abort();
      process.kill(process.pid, name);
    });
  }
  return controller.signal;
}

export async function up(extra: readonly ProgramName[]): Promise<void> {
  const signal = interruption();
  await ensurePrograms(extra, say, signal);
  const { server, kubeconfig } = await sandboxUp(say, signal);
  say(`The sandbox runs at ${server}. "tercet sandbox down" stops it and deletes its data.`);
  print(`export KUBECONFIG=${shellQuoted(kubeconfig)}`);
  if (extra.length > 0) print(`export PATH="$PATH":${shellQuoted(programsFolder())}`);
}

export async function down(): Promise<void> {
  say((await sandboxDown()) ? "The sandbox is stopped, and its data deleted." : "The sandbox is not running.");
}

export async function status(): Promise<void> {
  const found = await sandboxStatus();
  if (!found) return print('The sandbox is not running. "tercet sandbox up" starts it.');
  if (!found.running) return print(`The sandbox is starting (process ${found.pid}).`);
  print(`The sandbox is running at ${found.running.server} (process ${found.pid}). Its node is simulated.`);
  print(`export KUBECONFIG=${shellQuoted(found.running.kubeconfig)}`);
}

export async function install(names: readonly ProgramName[]): Promise<void> {
  for (const path of Object.values(await ensurePrograms(names, say, interruption()))) print(path);
}
