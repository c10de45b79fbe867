import { execFileSync } from "node:child_process";
import { newAgeKey } from "../../src/demo/age-key.ts";
import { ensurePrograms } from "../../src/platform/index.ts";
import { yaml } from "./scratch.ts";

export const { sops } = await ensurePrograms(["sops"], console.error);
export const DATA_ONLY = "--encrypted-regex=^(data|stringData)$";

/** By the real sops, in the format that the name's ending gives. */
export const encrypt = (name: string, content: string | object, flags: string[], env = {}) =>
  execFileSync(sops, ["--config=/dev/null", "encrypt", `--filename-override=${name}`, ...flags], {
    input: typeof content === "string" ? content : name.endsWith(".json") ? JSON.stringify(content) : yaml(content),
    encoding: "utf8",
    stdio: "pipe",
    env: { ...process.env, ...env },
  });

/** A Secret with keys for SOPS. */
export const keySecret = (entries: Record<string, string>, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "sops", labels: { "tercet.dev/secret-type": "sops" }, ...metadata },
  data: Object.fromEntries(Object.entries(entries).map(([name, text]) => [name, Buffer.from(text).toString("base64")])),
});

export function ageKey() {
  const { recipient, identity } = newAgeKey();
  return {
    recipient,
    identity,
    encrypt: (name: string, content: string | object, ...flags: string[]) =>
      encrypt(name, content, [`--age=${recipient}`, ...flags]),
    secret: (entries = {}, metadata = {}) => keySecret({ "main.agekey": identity, ...entries }, metadata),
  };
}
