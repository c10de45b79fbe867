// What is known of the way to each repository: the later of the last check and the last fetch.
import type { ConnectionState } from "../../api/index.ts";
import type { Home } from "../../home/index.ts";
import { attempt, type KubeObject, timestamp } from "../../model/index.ts";
import { accessFor, type Contact, lastContact, readRepositorySecret } from "../../source/index.ts";
import { textWithoutCredentials } from "../redact.ts";

/** Longer than the usual interval, so that a repository in use costs no request of its own. */
const KEPT_MS = 300_000;

/** By the version of a Secret. */
const checks = new WeakMap<KubeObject, Contact>();

export const noteCheck = (secret: KubeObject, failure?: string): void =>
  void checks.set(secret, { at: Date.now(), failure });

function latest(secret: KubeObject, { repositories }: Home): Contact | undefined {
  const { url = "", project = "" } = readRepositorySecret(secret).fields;
  const [checked, fetched] = [
    checks.get(secret),
    attempt(() => lastContact(url, accessFor(url, project, repositories))),
  ];
  return fetched && fetched.at > (checked?.at ?? 0) ? fetched : checked;
}

export const isRecent = (secret: KubeObject, home: Home): boolean =>
  Date.now() - (latest(secret, home)?.at ?? 0) < KEPT_MS;

export function connectionOf(secret: KubeObject, home: Home): ConnectionState {
  const contact = latest(secret, home);
  if (!contact) return { status: "Unknown" };
  const message = contact.failure && textWithoutCredentials(contact.failure);
  return { status: message ? "Failed" : "Successful", message, attemptedAt: timestamp(contact.at) };
}
