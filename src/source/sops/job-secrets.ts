import { type Json, messageOf, problemOf, secretFinder, TercetError, withMarks } from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";
import type { Part as ObjectsPart } from "../parse/part.ts";
import { objectsOf, partOf } from "../render/output.ts";
import type { RenderedObject, RenderRequest } from "../types.ts";
import { Decrypter, type Decrypting } from "./decrypt.ts";
import { isEncryptedPart, mayHoldManifests, type Part, partsOf } from "./file.ts";
import { keysOfProject } from "./keys.ts";
import { scalarsOf } from "./values.ts";

/** A chart can spell a secret in ways that no mask finds, so one that a caller brings or picks gets none. */
export function refuseWithheld({ upload, withoutSecrets }: RenderRequest, what: string): void {
  if (upload)
    throw new TercetError(
      `${what}, and uploaded files get no secrets. Render on your machine, with \`tercet diff --local\`.`,
    );
  if (withoutSecrets)
    throw new TercetError(`${what}, and at a revision of your choice that takes the right to sync the application.`, {
      fix: "Name no revision, or one of its history.",
      code: "not-permitted",
    });
}

interface SecretsInput extends Decrypting {
  readonly decrypter: () => Promise<Decrypter>;
  /** Notes the project's keys as an input of the render. */
  onKeys(): Promise<void>;
}

/** The secret values that one render takes in: from encrypted files, and from the destination's Secrets. */
export class JobSecrets {
  /** The files that only a key of this machine's user has opened. */
  readonly byOwnKey = new Set<string>();
  readonly #job: SecretsInput;
  readonly #values = new Set<string>();
  #hasDecrypted = false;

  constructor(job: SecretsInput) {
    this.#job = job;
  }

  get isUsed(): boolean {
    return this.#values.size > 0 || this.#hasDecrypted;
  }

  /** Has every scalar of this masked, wherever it lands. */
  add(data: Json): void {
    for (const value of scalarsOf(data)) this.#values.add(value);
  }

  /** For the message of an error. */
  hide(text: string): string {
    return secretFinder(this.#values).replace(text, () => "***");
  }

  /** A parser's error may quote what it was given. The cause is dropped, since a log would print it. */
  hideIn(error: unknown): unknown {
    const message = this.hide(messageOf(error));
    return message === messageOf(error) ? error : new TercetError(message, { code: problemOf(error)?.code });
  }

  /** The objects, each with marks on the fields that hold one of the values. */
  async mark(parts: readonly ObjectsPart[]): Promise<readonly ObjectsPart[]> {
    if (this.#values.size === 0) return parts;
    const objects = await objectsOf(parts);
    // What is the name of an object is shown wherever that is listed, and masking it elsewhere would only garble.
    const names = new Set(
      objects.flatMap(({ object: { kind, metadata } }) => [kind, metadata.name, metadata.namespace]),
    );
    const finder = secretFinder([...this.#values].filter((value) => !names.has(value)));
    const [marked, slice] = [[] as RenderedObject[], timeSlices()];
    for (const item of objects) {
      await slice();
      marked.push({
        ...item,
        object: withMarks(
          item.object,
          finder,
          item.generated?.map(({ path }) => path),
        ),
      });
    }
    return [await partOf(marked)];
  }

  /** A file as a tool is to read it. One that SOPS has not encrypted stays as it is. */
  open(content: Buffer, name: string): Promise<Buffer> {
    return this.#open(content, name, () => true);
  }

  /** The same for a file that is read only for the manifests in it. */
  openManifests(content: Buffer, name: string): Promise<Buffer> {
    return this.#open(content, name, mayHoldManifests);
  }

  async #open(content: Buffer, name: string, isWanted: (part: Part) => boolean): Promise<Buffer> {
    const job = this.#job;
    const parts = partsOf(content, name, job.limits);
    if (!parts) return content;
    const opened: Buffer[] = [];
    for (const part of parts) {
      if (opened.length > 0) opened.push(Buffer.from("\n---\n"));
      if (!isEncryptedPart(part) || !isWanted(part)) {
        opened.push(Buffer.from(part.texts.join("\n---\n")));
        continue;
      }
      refuseWithheld(job.request, `${name} is encrypted with SOPS`);
      await job.onKeys();
      const { repositories, application } = job.request;
      const keys = keysOfProject(repositories.sopsKeys, application.spec.project);
      const { plain, values, byOwnKey } = await (await job.decrypter()).decrypt(job, part, name, keys);
      this.add([...values]);
      this.#hasDecrypted = true;
      if (byOwnKey) this.byOwnKey.add(name);
      opened.push(plain);
    }
    return Buffer.concat(opened);
  }
}
