import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { TercetError } from "../model/index.ts";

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
