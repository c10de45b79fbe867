import { type Json, printable, stringifyJson, toYaml } from "../../model/index.ts";
import { aligned } from "../../views/index.ts";

/** Prints a value for programs, and says so. For any other format it prints nothing. */
export function printedAsData(value: unknown, format: string | undefined): boolean {
  if (format !== "json" && format !== "yaml") return false;
  process.stdout.write(format === "json" ? `${stringifyJson(value, 2)}\n` : toYaml(value as Json));
  return true;
}

export const table = (rows: readonly (readonly string[])[]): string =>
  aligned(rows)
    .map((line) => `${line}\n`)
    .join("");

export type Row = readonly (string | undefined)[];

/** Cells are users' text, and a row is one line. */
export const printableTable = (rows: readonly Row[]): string =>
  table(rows.map((row) => row.map((cell) => printable(cell?.split("\n")[0] ?? ""))));
