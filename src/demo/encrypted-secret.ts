import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Cluster } from "../cluster/index.ts";
import { SECRETS } from "../home/index.ts";
import { stringAt, TercetError, toYaml } from "../model/index.ts";
import { findProgram, runProgram } from "../platform/index.ts";
import { newAgeKey } from "./age-key.ts";
import type { Narrator } from "./narrator.ts";
import { HOME, SHOP, type Shop } from "./shop.ts";

const SOPS_MS = 60_000;
const SECRET = { apiVersion: "v1", kind: "Secret" };

/** A scene of the tour, for a machine that has sops. */
export async function encryptedSecret(cluster: Cluster, shop: Shop, narrator: Narrator): Promise<void> {
  const sops = findProgram("sops");
  if (!sops) return;
  await narrator.scene("Keep a password in Git");
  const [{ recipient, identity }, password] = [newAgeKey(), randomBytes(12).toString("hex")];
  const metadata = { name: "sops", labels: { "tercet.dev/secret-type": "sops" } };
  await cluster.create(SECRETS, HOME, { ...SECRET, metadata, stringData: { "demo.agekey": identity } });
  const args = ["--config=/dev/null", "encrypt", `--age=${recipient}`, "--encrypted-regex=^stringData$"];
  const result = await runProgram(sops, [...args, "--filename-override=payments.yaml"], {
    input: toYaml({ ...SECRET, metadata: { name: "payments" }, stringData: { password } }),
    timeoutMs: SOPS_MS,
  });
  if (result.ended !== "exit" || result.code !== 0) throw new TercetError(`sops failed: ${result.stderr.trim()}`);
  await writeFile(join(shop.repository.dir, SHOP, "payments.yaml"), result.stdout);
  await narrator.say("We encrypt a Secret with sops, and give the project its key. Git gets only this:");
  await narrator.quote(() => `${/password: .{48}/.exec(result.stdout.toString())?.[0]}...`);
  await shop.release("Add the password for payments");
  const stored = async (): Promise<string> => stringAt(await shop.get("Secret", "payments"), "data", "password") ?? "";
  await shop.until("the Secret holds the password", async () => atob(await stored()) === password);
  await narrator.confirm(
    "The Secret in the cluster holds the password. Diffs, the API and the UI show it as <hidden>.",
  );
}
