import type { AppId, ObjectKey, ResourceRef } from "../api/types.ts";

type Keyed = Partial<ObjectKey | ResourceRef>;

/** What tells one object from all others. It stands in addresses too. */
export const objectId = ({ group = "", kind = "", namespace = "", name = "" }: Keyed): string =>
  [group, kind, namespace, name].join("/");

export const objectName = ({ kind, namespace, name }: Keyed): string =>
  `${kind} ${namespace ? `${namespace}/` : ""}${name}`;

export const appKey = ({ namespace, name }: AppId): string => `${namespace}/${name}`;
