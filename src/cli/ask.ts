import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import type { ExecConsent } from "../cluster/index.ts";
import { printable, TercetError } from "../model/index.ts";
import { shellQuoted } from "../platform/index.ts";
import pLimit from "p-limit";

let asking = false;

/** Whatever redraws the terminal must keep still meanwhile. */
export const isAsking = (): boolean => asking;

/** Asks on the terminal. Without one it throws `otherwise`, which says which flag gives the answer. */
export async function ask(question: string, otherwise: string, { hidden = false } = {}): Promise<string> {
  if (!process.stdin.isTTY) throw new TercetError(otherwise);
  const silent = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: hidden ? silent : process.stderr, terminal: true });
  if (hidden) process.stderr.write(question);
  asking = true;
  try {
    return await terminal.question(question);
  } catch {
    if (!hidden) process.stderr.write("\n");
    throw new TercetError("Cancelled.");
  } finally {
    asking = false;
    terminal.close();
    if (hidden) process.stderr.write("\n");
  }
}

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
