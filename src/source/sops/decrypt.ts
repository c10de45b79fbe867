import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Limits, overLimit, TercetError } from "../../model/index.ts";
import { type Program, Programs } from "../render/programs.ts";
import { Scratch } from "../scratch.ts";
import type { RenderRequest } from "../types.ts";
import type { EncryptedPart } from "./file.ts";
import { cloudVariables, isLocalService, type ProjectKeys, withIdentity } from "./keys.ts";
import { type ServiceRule, withPermittedServices } from "./metadata.ts";
import { decryptedValues } from "./values.ts";

/** What a decryption needs of its render. */
export interface Decrypting {
  readonly request: RenderRequest;
  readonly limits: Limits;
  readonly programs: Programs;
  /** The program. It throws, with this advice, where that is missing. */
  sops(advice: string): Promise<Program>;
}

interface Decrypted {
  readonly plain: Buffer;
  readonly values: readonly string[];
  /** It took a key of this machine's user, which a controller would not have. */
  readonly byOwnKey: boolean;
}

/** Why sops has refused a file. Its own words are never passed on, since they may quote a key or a value. */
type Refusal = "no-key" | "damaged" | "malformed";

/** Exit codes of sops. Any other is for a value or a MAC that does not verify. */
const [NO_DATA_KEY, CANNOT_LOAD] = [128, 1];
const CACHE_BYTES = 16 * 1024 * 1024;

interface Keyring {
  readonly permits: ServiceRule;
  readonly env: NodeJS.ProcessEnv;
  /** Absent where sops is to use the user's own home, and the keys in it. */
  readonly pgp?: readonly string[];
}

function keyringOf({ age, pgp, identity }: ProjectKeys): Keyring {
  // sops reads the keyring itself. With no gpg to fall back on, no agent is started that would keep the key.
  const env = { SOPS_AGE_KEY: age.join("\n"), SOPS_GPG_EXEC: "false" };
  if (!identity) return { permits: isLocalService, env, pgp };
  return { permits: withIdentity(process.env), env: { ...cloudVariables(process.env), ...env }, pgp };
}

async function runSops(
  job: Decrypting,
  sops: Program,
  part: EncryptedPart,
  name: string,
  keyring: Keyring,
): Promise<Buffer | Refusal> {
  const { limits } = job;
  let isWhole = true;
  const permits: ServiceRule = (service, addresses) => {
    const isPermitted = keyring.permits(service, addresses);
    isWhole &&= isPermitted;
    return isPermitted;
  };
  const input = withPermittedServices(part, permits, name, limits);
  // Apart from the render's scratch, which other programs read.
  const home = keyring.pgp && (await Scratch.create(limits));
  try {
    await home?.write("secring.gpg", Buffer.concat((keyring.pgp ?? []).map((key) => Buffer.from(key, "base64"))));
    const args = ["--config=/dev/null", "decrypt", `--input-type=${part.format}`, `--output-type=${part.format}`];
    const options = {
      input,
      env: { ...keyring.env, ...(home && { HOME: home.root, GNUPGHOME: home.root }) },
      timeoutMs: limits.renderSeconds * 1000,
      maxOutputBytes: limits.fileBytes,
      maxMemoryBytes: limits.renderMemoryBytes,
    };
    const { result } = await job.programs.run(sops, args, options, { repository: "", group: "sops", repeatable: true });
    if (result.ended === "timeout") throw overLimit(`${name}: the time that sops takes`, limits, "renderSeconds");
    if (result.ended !== "exit")
      throw new TercetError(`sops could not decrypt ${name}. Check that ${sops.path} works.`);
    if (result.code === 0) return result.stdout;
    // Nor can sops load a file of which every key service has been taken out.
    if (result.code === CANNOT_LOAD) return isWhole ? "malformed" : "no-key";
    return result.code === NO_DATA_KEY ? "no-key" : "damaged";
  } finally {
    await home?.remove();
  }
}

function noKey(job: Decrypting, part: EncryptedPart, name: string, keys: ProjectKeys, ambient: boolean): TercetError {
  const project = job.request.application.spec.project || "default";
  const services = new Set<string>();
  const note = (service: string): boolean => Boolean(services.add(service));
  const recipients = withPermittedServices(part, note, name, job.limits).match(/\bage1\w{58}\b|\b[\dA-F]{40}\b/g);
  const remote = [...services].filter((service) => !isLocalService(service));
  const named = [...new Set(recipients), ...remote].slice(0, 5).join(", ");
  const fixes = [
    `Put its private key in a Secret beside argocd-cm, with the label tercet.dev/secret-type: sops, an entry that ends in .agekey or .asc, and "${project}" in its entry projects.`,
    ambient && "On this machine, SOPS_AGE_KEY_FILE and sops' other variables serve too.",
    remote.length > 0 && !keys.identity && 'To use the cloud identity of the pod, add the entry cloudIdentity: "true".',
    services.has("hc_vault") && "VAULT_ADDR must name the file's Vault.",
    keys.unreadable.length > 0 && `There is no private key in ${keys.unreadable.join(", ")}.`,
  ];
  return new TercetError(
    `${name} is encrypted with SOPS${named && ` for ${named}`}, and the project "${project}" has no key that opens it.`,
    { fix: fixes.filter(Boolean).join(" "), code: "no-key" },
  );
}

/** Decrypts with the real sops, once for each content, project and set of keys. What it keeps is in memory only. */
export class Decrypter {
  readonly #ambient: boolean;
  readonly #running = new Map<string, Promise<Decrypted | Refusal>>();
  readonly #known = new LRUCache<string, Decrypted | Refusal>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (found) => 200 + (typeof found === "string" ? 0 : found.plain.length * 2),
  });

  /** With `ambient`, the keys of this machine's user serve after the project's. */
  constructor(ambient: boolean) {
    this.#ambient = ambient;
  }

  async decrypt(job: Decrypting, part: EncryptedPart, name: string, keys: ProjectKeys): Promise<Decrypted> {
    const install = "Run `tercet sandbox install sops`, or put sops on PATH.";
    const sops = await job.sops(`${name} is encrypted with it. ${install}`);
    const { application, hard } = job.request;
    const id = createHash("sha256")
      .update(JSON.stringify([application.spec.project || "default", keys, part.texts]))
      .digest("base64");
    // A key service may answer differently the next time.
    const isSettled = !keys.identity && !this.#ambient;
    let found = hard && !isSettled ? undefined : this.#known.get(id);
    if (!found) {
      const running = this.#running.get(id) ?? this.#open(job, sops, part, name, keys);
      this.#running.set(id, running);
      found = await running.finally(() => this.#running.delete(id));
      if (isSettled || found !== "no-key") this.#known.set(id, found);
    }
    if (found === "no-key") throw noKey(job, part, name, keys, this.#ambient);
    if (typeof found !== "string") return found;
    const fault = found === "damaged" ? "does not match its SOPS MAC" : "is not as sops writes it";
    throw new TercetError(
      `${name} ${fault}, so it was changed after it was encrypted. Restore it, and change it with \`sops edit\`.`,
    );
  }

  async #open(
    job: Decrypting,
    sops: Program,
    part: EncryptedPart,
    name: string,
    keys: ProjectKeys,
  ): Promise<Decrypted | Refusal> {
    const hasKeys = keys.identity || keys.age.length + keys.pgp.length > 0;
    let plain = hasKeys ? await runSops(job, sops, part, name, keyringOf(keys)) : "no-key";
    const byOwnKey = plain === "no-key" && this.#ambient;
    if (byOwnKey)
      plain = await runSops(job, sops, part, name, { permits: withIdentity(process.env), env: { ...process.env } });
    return typeof plain === "string" ? plain : { plain, values: decryptedValues(part, plain, job.limits), byOwnKey };
  }
}
