import {
  decodeText,
  type Json,
  keyOf,
  type Limits,
  type ObjectKey,
  parseYamlDocuments,
  readManifests,
  unlessRefused,
} from "../../../model/index.ts";

/** Nothing for a file that does not parse. */
export const documentsIn = (content: Buffer, limits: Limits): Json[] | undefined =>
  unlessRefused(() => parseYamlDocuments(decodeText(content, ""), "", limits).map(({ value }) => value));

/** The objects of a file that is not read. Nothing where it looks like manifests, but does not read as such. */
export function objectsUnread(content: Buffer, limits: Limits): ObjectKey[] | undefined {
  const keys = unlessRefused(() => readManifests(content, "", limits).map(({ object }) => keyOf(object)));
  return keys ?? (["apiVersion", "kind", "metadata"].every((key) => content.includes(key)) ? undefined : []);
}
