import { printable } from "../../model/index.ts";
import { aligned } from "../../views/index.ts";

export const table = (rows: readonly (readonly string[])[]): string =>
  aligned(rows)
    .map((line) => `${line}\n`)
    .join("");

/** Cells are users' text, and a row is one line. */
export const printableTable = (rows: readonly (readonly (string | undefined)[])[]): string =>
  table(rows.map((row) => row.map((cell) => printable(cell?.split("\n")[0] ?? ""))));
