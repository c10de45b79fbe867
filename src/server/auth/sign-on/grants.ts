import { createHmac } from "node:crypto";
import { EncryptJWT, jwtDecrypt } from "jose";
import { dataOf, SECRETS } from "../../../home/index.ts";
import { persist } from "../../../engine/index.ts";
import { hashJson, TercetError } from "../../../model/index.ts";
import type { Directory } from "../directory.ts";
import { nowSeconds } from "../tokens.ts";
import type { Data } from "./config.ts";

const NAME = "tercet-sign-on";
/** The format's version begins each key. A value is its time of expiry, a space, and a JWE. */
const VERSION = "v1";
/** A Secret holds 1 MiB. */
const MOST_BYTES = 900_000;

/** A session has the first two, and a user the last. */
export interface Grant {
  readonly refreshToken?: string;
  readonly idToken?: string;
  readonly accessToken?: string;
}

export type Holder = readonly [kind: "session" | "user", id: string];

/** With no grant, the holder's is removed. */
export type GrantChange = readonly [holder: Holder, grant?: Grant & { readonly exp: number }];

const expiryOf = (value = ""): number => Number.parseInt(value) || 0;

/** Leaves out what has expired, and where there is no room, what expires first. The changed keys have first claim. */
export function withChanges(stored: Data, changed: Data, now: number, most = MOST_BYTES): Record<string, string> {
  const others = Object.entries(stored).filter(([key]) => !(key in changed));
  const ranked = [...Object.entries(changed), ...others.sort(([, a], [, b]) => expiryOf(b) - expiryOf(a))];
  let size = 0;
  const kept: Record<string, string> = {};
  for (const [key, value = ""] of ranked) {
    if (expiryOf(value) <= now) continue;
    size += key.length + value.length;
    if (size <= most) kept[key] = value;
  }
  return kept;
}

/**
 * The provider's tokens, encrypted in a Secret so that every replica has them and a restart loses none. It is not
 * watched: it is read only to renew a session, or to ask for a user's groups.
 */
export class Grants {
  readonly #directory: Directory;
  /** A read-only server keeps its own here. */
  #unwritten: Data = {};

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  async get(holder: Holder): Promise<Grant> {
    const { cluster, namespace } = this.#directory;
    const subject = this.#keyOf(holder);
    const value =
      this.#unwritten[subject] ?? dataOf(await cluster.get({ type: SECRETS, namespace, name: NAME }))[subject];
    // One that has expired, or was made under an earlier signing key, is as good as none.
    const opened = await jwtDecrypt<Grant>(value?.split(" ")[1] ?? "", this.#secret(), { subject }).catch(() => {});
    return opened?.payload ?? {};
  }

  async change(changes: readonly GrantChange[]): Promise<void> {
    if (changes.length === 0) return;
    const { cluster, namespace } = this.#directory;
    const changed = Object.fromEntries(await Promise.all(changes.map((change) => this.#sealed(change))));
    if (cluster.readOnly) {
      this.#unwritten = withChanges(this.#unwritten, changed, nowSeconds());
      return;
    }
    const [ref, options] = [{ type: SECRETS, namespace, name: NAME }, { fieldManager: "tercet" }];
    await persist(async () => {
      const current = await cluster.get(ref);
      const stored = dataOf(current);
      const kept = withChanges(stored, changed, nowSeconds());
      const differing = Object.keys({ ...stored, ...kept }).filter((key) => kept[key] !== stored[key]);
      if (differing.length === 0) return;
      const data = Object.fromEntries(differing.map((key) => [key, kept[key] ? btoa(kept[key]) : null]));
      const metadata = { name: NAME, resourceVersion: current?.metadata.resourceVersion };
      await (current
        ? cluster.patch(ref, "merge", { metadata, data }, options)
        : cluster.create(SECRETS, namespace, { apiVersion: "v1", kind: "Secret", metadata, data }, options));
    }, cluster.closed);
  }

  async #sealed([holder, grant]: GrantChange): Promise<[string, string | undefined]> {
    const sub = this.#keyOf(holder);
    if (!grant) return [sub, undefined];
    const sealing = new EncryptJWT({ ...grant, sub }).setProtectedHeader({ alg: "dir", enc: "A256GCM" });
    return [sub, `${Math.floor(grant.exp)} ${await sealing.encrypt(this.#secret())}`];
  }

  /** No token of one provider is found under another. */
  #keyOf(holder: Holder): string {
    return `${VERSION}.${hashJson([this.#directory.signOn, ...holder])}`;
  }

  #secret(): Uint8Array {
    const { signingKey, lockout = "" } = this.#directory;
    if (!signingKey) throw new TercetError(lockout);
    return createHmac("sha256", signingKey).update(NAME).digest();
  }
}
