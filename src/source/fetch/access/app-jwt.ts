import { createPrivateKey } from "node:crypto";
import { SignJWT } from "jose";
import type { GitHubApp } from "./lookup.ts";

/** What a GitHub App shows, to ask for a token. It throws for a key that cannot sign. */
export async function appJwt({ id, privateKey }: GitHubApp): Promise<string> {
  const now = Math.floor(Date.now() / 1000);
  // GitHub allows ten minutes in all, and its clock may be behind ours.
  return new SignJWT({ iss: id, iat: now - 60, exp: now + 300 })
    .setProtectedHeader({ alg: "RS256", typ: "JWT" })
    .sign(createPrivateKey(privateKey));
}
