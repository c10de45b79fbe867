import { unpack } from "../../src/home/copies/format.ts";
import type { AuditedRequest } from "./audit.ts";
import type { TestCluster } from "./cluster.ts";

export const isCopies = (name = "") => name.startsWith("tercet-deleted-");

export const savesCopies = ({ verb, resource, name }: AuditedRequest) =>
  verb === "create" && resource === "secrets" && isCopies(name);

/** The Secrets of copies in a home namespace, each with the names of what it holds. */
export async function copiesIn(cluster: TestCluster, namespace: string) {
  const secrets = (await cluster.list("v1", "Secret", namespace)).filter(({ metadata }) => isCopies(metadata.name));
  return Promise.all(
    secrets.map(async (secret) => ({
      name: secret.metadata.name,
      holds: (await unpack(secret)).copies.map(({ object }) => object.metadata.name),
    })),
  );
}

/** The objects, other than hooks, that were deleted before a copy of them was stored. */
export async function deletedUnsaved(cluster: TestCluster, home: string, writes: AuditedRequest[], hooks: RegExp) {
  const secrets = await copiesIn(cluster, home);
  const done = writes.filter(({ code = 0 }) => code < 300);
  // A server that is killed loses the end of its audit log, and such a Secret then counts as the earliest.
  const storedAt = (secret: string) => done.findIndex((write) => savesCopies(write) && write.name === secret);
  const isSaved = (name: string, at: number) =>
    secrets.some((secret) => secret.holds.includes(name) && storedAt(secret.name) < at);
  return done.flatMap(({ verb, name = "" }, at) =>
    verb === "delete" && !hooks.test(name) && !isSaved(name, at) ? [name] : [],
  );
}
