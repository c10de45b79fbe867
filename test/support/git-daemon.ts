import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { basename, dirname } from "node:path";

/**
 * Serves a repository with the real `git daemon`, one process a connection, as under inetd. The port thus stays the
 * test's own while the server is down. The test must `stop()` it.
 */
export async function gitDaemon(dir: string, onConnection?: () => void) {
  const running = new Set<ChildProcess>();
  let downUntil = 0;
  let gate: ((letGo: () => void) => void) | undefined;
  const listener = createServer({ pauseOnConnect: true }, (socket) => {
    socket.on("error", () => {});
    if (gate) gate(() => answer(socket));
    else answer(socket);
  });
  function answer(socket: Socket) {
    if (Date.now() < downUntil) return void socket.resetAndDestroy();
    const child = spawn("git", ["daemon", "--inetd", "--export-all", `--base-path=${dirname(dir)}`, `${dir}/.git`], {
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
      stdio: [socket, socket, "ignore"],
      detached: true,
    });
    running.add(child.on("exit", () => running.delete(child)));
    socket.destroy();
    onConnection?.();
  }
  await once(listener.listen(0, "127.0.0.1"), "listening");

  /** Kills the server with whatever it is sending, and brings it back after this long. */
  function restart(downMs: number) {
    downUntil = Date.now() + downMs;
    // The whole group: the daemon leaves the answer to a child of its own.
    for (const { pid } of running) if (pid) process.kill(-pid, "SIGKILL");
    running.clear();
  }

  /** Leaves connections unanswered until `release()`. `reached` resolves with the first. */
  function hold() {
    const waiting: (() => void)[] = [];
    const reached = new Promise((resolve) => (gate = (letGo) => resolve(waiting.push(letGo))));
    function release() {
      gate = undefined;
      for (const letGo of waiting.splice(0)) letGo();
    }
    return { reached, release };
  }

  return {
    hold,
    url: `git://127.0.0.1:${(listener.address() as AddressInfo).port}/${basename(dir)}`,
    restart,
    stop() {
      restart(Number.POSITIVE_INFINITY);
      listener.close();
    },
  };
}
