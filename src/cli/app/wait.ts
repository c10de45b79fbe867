import type { ApplicationRef } from "../../api/index.ts";
import { ANNOTATION, applicationKey, describeFreeze, formatDuration, freezeOf } from "../../model/index.ts";
import type { Client } from "../client/calls.ts";
import { withSelected } from "../client/client.ts";
import { isGone, polling } from "../client/poll.ts";
import { note } from "../output/terminal.ts";
import { type WaitFlags, waitStateOf, type Wanted } from "./waiting.ts";

/** What was still waited for when the wait gave up, or nothing once it has come. */
type Unmet = string | undefined;

/** Gives a function that says each new reason once. */
function telling({ name }: ApplicationRef): (why: string) => void {
  let told = "";
  return (why) => {
    if (why !== told) note(`${name}: ${why}`);
    told = why;
  };
}

export async function awaitDeletion(client: Client, ref: ApplicationRef, deadline = Infinity): Promise<Unmet> {
  const [next, tell] = [polling(client, ref), telling(ref)];
  for (;;) {
    const application = await next().catch((error: unknown) => (isGone(error) ? undefined : Promise.reject(error)));
    if (!application) return undefined;
    const why =
      application.status?.conditions?.find(({ type }) => type.startsWith("Deletion"))?.message ?? "it still exists";
    if (Date.now() > deadline) return why;
    tell(why);
  }
}

async function awaitState(client: Client, ref: ApplicationRef, wanted: Wanted, deadline: number): Promise<Unmet> {
  const [next, tell] = [polling(client, ref), telling(ref)];
  let application = await client.applications.get(ref);
  if ((await client.applications.paused(ref)).applications.includes(applicationKey(application)))
    return `it is paused by ${ANNOTATION.skipReconcile} on its cluster's Secret, so its status may be stale`;
  let degraded = application.status?.health?.status === "Degraded";
  for (; ; application = await next()) {
    degraded &&= application.status?.health?.status === "Degraded";
    const state = waitStateOf(application, wanted, degraded);
    const freeze = freezeOf(application);
    if (state.reached && freeze) tell(`it is ${describeFreeze(freeze)}`);
    if (state.reached) return undefined;
    if (state.hopeless || Date.now() > deadline) return state.why;
    tell(state.why);
  }
}

export function wait(names: readonly string[], flags: WaitFlags): Promise<void> {
  const deadline = flags.timeout ? Date.now() + flags.timeout : Infinity;
  return withSelected(names, flags, async (client, refs) => {
    for (const ref of refs) {
      const why = await (flags.delete
        ? awaitDeletion(client, ref, deadline)
        : awaitState(client, ref, flags, deadline));
      if (why === undefined)
        process.stdout.write(`application '${ref.name}' ${flags.delete ? "is deleted" : "is ready"}\n`);
      else {
        const end = Date.now() > deadline ? `timed out after ${formatDuration(flags.timeout ?? 0)}` : "gave up";
        note(`${ref.name}: ${end}: ${why}`);
        process.exitCode = 1;
      }
    }
  });
}
