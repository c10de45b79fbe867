import { runDemo } from "../../demo/index.ts";
import { startProgress } from "../output/progress.ts";
import { isTerminal, note, styleFor } from "../output/terminal.ts";

export async function demo({ exit = false }: { exit?: boolean }): Promise<void> {
  const interruption = new AbortController();
  // The listeners stay: under `npm start` one Ctrl-C may arrive twice, and the second must not cut the clean-up short.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(name, () => interruption.abort());
  const { stdout, execPath, execArgv, argv } = process;
  await runDemo({
    screen: {
      style: styleFor(stdout),
      paced: isTerminal(stdout),
      write: (text) => stdout.write(text),
      showSync: () => startProgress("comparing"),
    },
    onProgress: note,
    stay: !exit,
    tercet: [execPath, ...execArgv, ...argv.slice(1, 2)],
    signal: interruption.signal,
  });
  note("\nThe demo's cluster is stopped and deleted.");
}
