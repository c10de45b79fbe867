import { readdirSync, readFileSync } from "node:fs";

/** The resident memory of a process and its descendants. It is 0 where there is no /proc, as on macOS. */
export function residentBytes(pid: number | string): number {
  try {
    const [, kilobytes = 0] = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "latin1")) ?? [];
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => childrenOf(`/proc/${pid}/task/${task}`));
    return children.reduce((sum, child) => sum + residentBytes(child), Number(kilobytes) * 1024);
  } catch {
    return 0;
  }
}

function childrenOf(task: string): string[] {
  try {
    return readFileSync(`${task}/children`, "latin1").match(/\d+/g) ?? [];
  } catch {
    // The thread has ended, or the kernel does not list children.
    return [];
  }
}
