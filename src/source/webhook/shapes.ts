import * as z from "zod";

export const text = z.string().max(2048);
export const optional = text.nullish().transform((value) => value || undefined);
