// The package's entry: `compare`, `sync`, `generate`, `merge` and `health`. It promises only public.d.ts and model/public.ts.
// It trusts no argument, prints nothing and never ends the process.
export { TercetError } from "../model/index.ts";
export { compare, sync } from "./application.ts";
export { generate } from "./generate.ts";
export { health } from "./health.ts";
export { merge } from "./merge.ts";
