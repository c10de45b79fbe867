import { type Cluster, isStatus, type ObjectRef } from "../../../cluster/index.ts";
import { CONFIG_MAPS } from "../../../home/index.ts";
import { TercetError } from "../../../model/index.ts";
import { type Found, named } from "../found.ts";
import { EMPTY_RECORD, RECORD_NAME, type TakeoverRecord, writeRecord } from "../record.ts";

export const WRITER = { fieldManager: "tercet-takeover" };

/** Another run has written the record. This one must change nothing more, not even to go back. */
export class OvertakenError extends TercetError {}

/** The stored record. Each write names the version before it, so that of two runs at once only one goes on. */
export class Journal {
  readonly #cluster: Cluster;
  readonly #ref: ObjectRef;
  #record: TakeoverRecord;
  #resourceVersion: string | undefined;

  constructor(cluster: Cluster, found: Found) {
    this.#cluster = cluster;
    this.#ref = { type: CONFIG_MAPS, namespace: found.home.namespace, name: RECORD_NAME };
    this.#record = found.record ?? EMPTY_RECORD;
    this.#resourceVersion = named(found, "ConfigMap", RECORD_NAME)?.metadata.resourceVersion;
  }

  get record(): TakeoverRecord {
    return this.#record;
  }

  async save(record: TakeoverRecord): Promise<void> {
    const [ref, resourceVersion] = [this.#ref, this.#resourceVersion];
    const object = writeRecord(record, ref.namespace);
    const writing = resourceVersion
      ? this.#cluster.update(ref, { ...object, metadata: { ...object.metadata, resourceVersion } }, WRITER)
      : this.#cluster.create(ref.type, ref.namespace, object, WRITER);
    this.#resourceVersion = (await writing.catch(overtaken)).metadata.resourceVersion;
    this.#record = record;
  }

  async remove(): Promise<void> {
    await this.#cluster.delete(this.#ref, { resourceVersion: this.#resourceVersion }).catch(overtaken);
  }
}

function overtaken(error: unknown): never {
  if (!isStatus(error, 404, 409)) throw error;
  throw new OvertakenError(
    'Another "tercet takeover" has changed the record meanwhile. Let it end, and run this one again.',
  );
}
