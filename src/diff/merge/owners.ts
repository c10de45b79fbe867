import {
  FIELD_MANAGER,
  isObject,
  isSecret,
  type Json,
  type JsonObject,
  type KubeObject,
  keyOf,
  type ManagedFieldsEntry,
  matchesGlob,
  own,
  parseJson,
} from "../../model/index.ts";

/**
 * `applied` is our server-side apply, and so part of the third state. `updated` is any other write of ours, which also
 * owns the defaults that the server filled in. `hand` is a person's tool, and `controller` everything else.
 */
export type Role = "applied" | "updated" | "hand" | "controller";

export interface Owner {
  readonly role: Role;
  readonly entry: ManagedFieldsEntry;
  /** What it owns at and below one place in the object. */
  readonly fields: JsonObject;
}

export type Owners = readonly Owner[];

export const HAND_TOOLS: readonly string[] = ["kubectl*", "helm", "before-first-apply"];
const OUR_NAMES: readonly string[] = [FIELD_MANAGER, "argocd-application-controller"];

export function ourRole({ manager = "", operation, subresource }: ManagedFieldsEntry): Role | undefined {
  if (subresource || !OUR_NAMES.includes(manager)) return undefined;
  return operation === "Apply" && manager === FIELD_MANAGER ? "applied" : "updated";
}

/** The server stores a Secret's `stringData` as `data`, yet records an apply of it under its own name. */
function withStringDataFolded(fields: JsonObject): JsonObject {
  const { "f:stringData": stringData, "f:data": data, ...rest } = fields;
  return isObject(stringData) ? { ...rest, "f:data": { ...(isObject(data) && data), ...stringData } } : fields;
}

export function ownersOf(live: KubeObject, handTools: readonly string[]): Owners {
  const secret = isSecret(keyOf(live));
  return (live.metadata.managedFields ?? []).map((entry) => {
    const byHand = handTools.some((tool) => matchesGlob(tool, entry.manager ?? ""));
    const fields = entry.fieldsV1 ?? {};
    const role = ourRole(entry) ?? (byHand ? "hand" : "controller");
    return { role, entry, fields: secret ? withStringDataFolded(fields) : fields };
  });
}

export function ownersOfField(owners: Owners, name: string): Owners {
  const found: Owner[] = [];
  for (const owner of owners) {
    const fields = own(owner.fields, `f:${name}`);
    if (isObject(fields)) found.push({ ...owner, fields });
  }
  return found;
}

/** The owners of each item of a keyed or set list, by the key that `keyOfItem` gives the item. */
export function ownersOfItems(owners: Owners, keyOfItem: (item: Json) => string): Map<string, Owner[]> {
  const byKey = new Map<string, Owner[]>();
  for (const owner of owners) {
    for (const [name, fields] of Object.entries(owner.fields)) {
      if (!/^[kv]:/.test(name) || !isObject(fields)) continue;
      const key = keyOfItem(parseJson(name.slice(2)));
      byKey.set(key, [...(byKey.get(key) ?? []), { ...owner, fields }]);
    }
  }
  return byKey;
}

export const hasRole = (owners: Owners, role: Role): boolean => owners.some((owner) => owner.role === role);

const isOther = ({ role }: Owner): boolean => role === "hand" || role === "controller";

/** Whether leaving the field out of our next apply would delete it. */
export const onlyWeApplied = (owners: Owners): boolean => hasRole(owners, "applied") && !owners.some(isOther);

/** Whether a controller owns a list item itself, and not just fields in it. */
export const controllerOwnsItem = (owners: Owners): boolean =>
  owners.some(({ role, fields }) => role === "controller" && ("." in fields || Object.keys(fields).length === 0));

/** Of the managers other than us, the one that wrote last. */
export function latestOther(owners: Owners): Owner | undefined {
  const later = (a: Owner, b: Owner): Owner => ((b.entry.time ?? "") >= (a.entry.time ?? "") ? b : a);
  const others = owners.filter(isOther);
  return others.length ? others.reduce(later) : undefined;
}
