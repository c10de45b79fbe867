import type { ObjectKey } from "./public.ts";

/** A typo in the name of a file or a field, which leaves manifests unread. It blocks the prunes that it would cause. */
export interface Slip {
  /** Names the file or the field, the cause and the fix. */
  readonly message: string;
  /** The objects left unread, with the namespace that they are written with. Absent where there is no telling. */
  readonly objects?: readonly ObjectKey[];
}
