import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type Http2Session } from "node:http2";
import { join } from "node:path";
import { ConnectError } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { onTestFinished } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/index.ts";
import { readArchive } from "../../src/source/archive.ts";
import { PLUGIN_SERVICE } from "../../src/source/plugins/protocol.ts";

/** What a call has brought: the variables, the source's directory, and the archive's entries by path. */
async function received(parts) {
  const [first, ...chunks] = await all(parts);
  const archive = Buffer.concat(chunks.map(({ file }) => file.chunk));
  const { appRelPath, checksum, env } = first.metadata;
  if (createHash("sha256").update(archive).digest("hex") !== checksum) throw new ConnectError("wrong checksum");
  const entries = await all(readArchive(archive, "the archive", DEFAULT_LIMITS));
  return {
    directory: appRelPath,
    env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
    files: Object.fromEntries(entries.map(({ path, content }) => [path, content.toString()])),
  };
}

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

/** A plugin's sidecar on a socket in `folder`, until `stop` or the end of the test. `calls` has those of `generate`. */
export async function sidecar(
  folder: string,
  name: string,
  { matches, generate, parameters = [], wantsGitCredentials },
) {
  const calls = [];
  const routes = (router) =>
    router.service(PLUGIN_SERVICE, {
      checkPluginConfiguration: () => ({ discovers: Boolean(matches), wantsGitCredentials }),
      matchRepository: async (parts) => ({ isSupported: await matches(await received(parts)) }),
      getParametersAnnouncement: async (parts) => (await received(parts)) && { parameters },
      async generateManifest(parts) {
        calls.push(await received(parts));
        return { manifests: [await generate(calls.at(-1))].flat().map((object) => JSON.stringify(object)) };
      },
    });
  const server = createServer(connectNodeAdapter({ routes }));
  const sessions: Http2Session[] = [];
  server.on("session", (session) => sessions.push(session));
  await once(server.listen(join(folder, `${name}.sock`)), "listening");
  const stop = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      for (const session of sessions) session.destroy();
    });
  onTestFinished(stop);
  return { calls, stop };
}
