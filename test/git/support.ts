import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";
import { afterAll } from "vitest";
import { DEFAULT_LIMITS, type Limits } from "../../src/model/index.ts";
import { accessFor } from "../../src/source/fetch/access/index.ts";
import {
  type GitRepository,
  type GitRequest,
  GitStore,
  type GitStoreOptions,
} from "../../src/source/fetch/git/index.ts";
import type { RepositoryConfig } from "../../src/source/types.ts";
import { scratch } from "../support/scratch.ts";

const cleanups: (() => unknown)[] = [];
afterAll(() => Promise.all(cleanups.map(async (cleanup) => cleanup())));

const repositorySecret = (fields: Record<string, string>, type = "repository") => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "the-secret", labels: { "argocd.argoproj.io/secret-type": type } },
  data: Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, btoa(value)])),
});

interface OpenOptions extends Partial<RepositoryConfig> {
  /** The fields of a repository Secret for the URL. */
  fields?: Record<string, string>;
  limits?: Partial<Limits>;
}

/** A store with a cache of its own, unless `directory` is given. */
export function gitStore(options: Partial<GitStoreOptions> = {}) {
  const { directory = scratch() } = options;
  const requests: GitRequest[] = [];
  const onRequest = (request: GitRequest) => requests.push(request);
  const store = new GitStore({ allowLocalRepos: true, ambientCredentials: false, onRequest, directory, ...options });
  cleanups.push(() => store.close());
  const open = (url: string, { fields, limits, ...config }: OpenOptions = {}) => {
    const secrets = fields ? [repositorySecret({ url, ...fields })] : [];
    return store.open(url, accessFor(url, "default", { secrets, ...config }), { ...DEFAULT_LIMITS, ...limits });
  };
  return { open, directory, requests, close: () => store.close() };
}

export const resolveNow = (repository: GitRepository, revision = "HEAD", tagPrefix?: string) =>
  repository.resolve(revision, { notBefore: Date.now(), tagPrefix });

export async function readAt(repository: GitRepository, path: string, revision = "HEAD") {
  const tree = await repository.tree(await resolveNow(repository, revision));
  return String((await tree.read([path]))[0]);
}

/** Starts a server on loopback until the test file ends, and returns its port. */
export async function listen(server: Server) {
  server.on("connection", (socket: Socket) => {
    socket.on("error", () => {});
    cleanups.push(() => socket.destroy());
  });
  cleanups.push(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}
