import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";

const [CIPHER, NONCE_BYTES, TAG_BYTES] = ["aes-256-gcm", 12, 16] as const;

const derived = (purpose: string, secret: string): Buffer =>
  createHash("sha256").update(`${purpose}:${secret}`).digest();

/** A name for what is sealed with a secret. It does not help to open it. */
export const nameFor = (secret: string): string => derived("name", secret).toString("base64url");

export function seal(secret: string, content: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, derived("key", secret), nonce);
  return Buffer.concat([nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]);
}

/** Nothing if it was not sealed with this secret. */
export function unseal(secret: string, sealed: Buffer): Buffer | undefined {
  try {
    const decipher = createDecipheriv(CIPHER, derived("key", secret), sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}
