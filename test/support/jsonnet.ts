import { ensureFromApt } from "./apt.ts";

/** conda-forge has only its Python module. */
export const ensureJsonnet = () => ensureFromApt("jsonnet");
