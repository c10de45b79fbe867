import pLimit from "p-limit";
import type { ExecConsent } from "../cluster/index.ts";
import { printable } from "../model/index.ts";
import { shellQuoted } from "../platform/index.ts";
import { ask } from "./ask.ts";

/** Asks on the terminal, once for each program, before a cluster's Secret runs it on the user's machine. */
export function execConsent({ allowExec = false }: { allowExec?: boolean }): ExecConsent {
  const answers = new Map<string, Promise<boolean>>();
  const inTurn = pLimit(1);
  return async ({ command, args = [], env = {} }, { secret, server }) => {
    if (allowExec || !process.stdin.isTTY || !process.stderr.isTTY) return allowExec;
    // The values of its environment may be credentials.
    const line = [...Object.keys(env).map((name) => `${name}=…`), ...[command, ...args].map(shellQuoted)].join(" ");
    const wish = `The cluster Secret ${secret} logs in to ${server} by running this on your machine, as you:`;
    const question = `${printable(wish)}\n  ${printable(line)}\nRun it? [y/N] `;
    const id = JSON.stringify([server, command, args, env]);
    const answer = answers.get(id) ?? inTurn(async () => /^y(?:es)?$/i.test((await ask(question, wish)).trim()));
    answers.set(id, answer);
    return answer;
  };
}
