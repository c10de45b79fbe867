import {
  ANNOTATION,
  type Application,
  annotationOf,
  attempt,
  digestOf,
  editedSince,
  FIELD_MANAGER,
  jsonEqual,
  managerOf,
  objectsAt,
  stateOf,
  stringAt,
} from "../../model/index.ts";
import { STATUS_MANAGER } from "./second-writer.ts";

/** A parent and a set write under a controller's name, which says nothing of which one it was. */
function describe(application: Application, manager: string): string {
  const set = objectsAt(application, "metadata", "ownerReferences").find(({ kind }) => kind === "ApplicationSet");
  const parent = annotationOf(application, ANNOTATION.trackingId)?.split(":")[0];
  if (set && (manager === STATUS_MANAGER || manager.includes("applicationset")))
    return `ApplicationSet ${stringAt(set, "name")}`;
  return parent && manager === FIELD_MANAGER ? `Application ${parent}` : manager;
}

/** What has made the latest edit of each Application. Only a version that has just arrived has its `managedFields`. */
export class Editors {
  readonly #editors = new Map<string, string>();

  notice(key: string, held: Application | undefined, arrived: Application): void {
    if (held && jsonEqual(held.spec, arrived.spec)) return;
    const seen = held ? digestOf(held) : attempt(() => stateOf(arrived))?.activity?.seen;
    const manager = seen === undefined ? undefined : managerOf(arrived, editedSince(arrived, seen));
    if (manager) this.#editors.set(key, describe(arrived, manager));
    else this.forget(key);
  }

  of(key: string): string | undefined {
    return this.#editors.get(key);
  }

  forget(key: string): void {
    this.#editors.delete(key);
  }
}
