import { readFile } from "node:fs/promises";
import * as z from "zod";
import {
  decodeText,
  type Json,
  messageOf,
  parseYamlDocuments,
  stringAt,
  TercetError,
  withoutNulls,
} from "../../model/index.ts";

const KIND = "ConfigManagementPlugin";

const command = z.object({ command: z.array(z.string()).default([]), args: z.array(z.string()).default([]) });
const text = z.string().optional();

export const announcements = z.array(
  z.object({
    name: text,
    title: text,
    tooltip: text,
    required: z.boolean().optional(),
    itemType: text,
    collectionType: text,
    string: text,
    array: z.array(z.string()).optional(),
    map: z.record(z.string(), z.string()).optional(),
  }),
);

const definition = z.object({
  metadata: z.object({ name: z.string().min(1) }),
  spec: z.object({
    version: z.union([z.string(), z.number()]).optional(),
    init: command.optional(),
    generate: command.extend({ command: z.array(z.string()).min(1) }),
    discover: z.object({ fileName: text, find: command.extend({ glob: text }).optional() }).optional(),
    parameters: z.object({ static: announcements.optional(), dynamic: command.optional() }).optional(),
    preserveFileMode: z.boolean().optional(),
    provideGitCreds: z.boolean().optional(),
  }),
});

export type PluginCommand = z.infer<typeof command>;
export type PluginDefinition = z.infer<typeof definition>;

/** A definition is most often kept in the ConfigMap that its sidecar mounts. */
function definitionsIn(content: string, name: string): Json[] {
  return parseYamlDocuments(content, name).flatMap(({ value }) => {
    if (stringAt(value, "kind") === KIND) return [value];
    const inner =
      stringAt(value, "kind") === "ConfigMap" ? Object.entries((value as { data?: object }).data ?? {}) : [];
    return inner.flatMap(([key, item]) =>
      typeof item === "string" && item.includes(KIND) ? definitionsIn(item, `${name}: ${key}`) : [],
    );
  });
}

/** The plugins that a user's file defines. */
export async function readPluginFile(file: string): Promise<PluginDefinition[]> {
  const content = await readFile(file).catch((error: unknown) => {
    throw new TercetError(`Cannot read the plugin's file ${file}: ${messageOf(error)}`);
  });
  const found = definitionsIn(decodeText(content, file), file);
  if (found.length === 0)
    throw new TercetError(`${file} has no ${KIND}. Give a plugin.yaml, or the ConfigMap that holds one.`);
  return found.map((value) => {
    const { data, error } = definition.safeParse(withoutNulls(value));
    if (data) return data;
    const problems = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
    throw new TercetError(`${file} is not a valid ${KIND}. Correct ${problems.join("; ")}.`);
  });
}
