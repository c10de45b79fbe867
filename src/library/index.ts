// The package's entry: `compare`, `sync`, `generate`, `merge`, `health`, and what an incident calls for.
// It promises only public.d.ts and model/public.ts.
// It trusts no argument, prints nothing and never ends the process.
export { TercetError } from "../model/index.ts";
export { compare, sync } from "./application.ts";
export { generate } from "./generate.ts";
export { health } from "./health.ts";
export { checkEdit, freeze, rollback, unfreeze } from "./incident.ts";
export { merge } from "./merge.ts";
export { activity, restore, savedObjects } from "./undo.ts";
