import { prepare, type Subject } from "../../diff/index.ts";
import {
  ANNOTATION,
  type Application,
  annotationList,
  annotationOf,
  applicationOptions,
  type KubeObject,
  optionValue,
  setting,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Schemas } from "./kinds.ts";

/** An option's value for one object: its own, or else the application's. */
export const optionFor = (object: KubeObject, syncOptions: readonly string[], name: string): string | undefined =>
  optionValue(annotationList(object, ANNOTATION.syncOptions), name) ?? optionValue(syncOptions, name);

function handTools({ application, settings }: Context): string[] {
  const listed = [
    ...setting(settings.data, "tercet.diff.handTools"),
    annotationOf(application, ANNOTATION.migrationManager) ?? "",
  ];
  return listed
    .join()
    .split(/[,\n]/)
    .flatMap((tool) => tool.trim() || []);
}

/** The destination namespace as an untracked object, where the Application says what it should carry. */
export function managedNamespace({ spec }: Application, syncOptions: readonly string[]): KubeObject | undefined {
  const { labels, annotations } = spec.syncPolicy?.managedNamespaceMetadata ?? {};
  const name = spec.destination.namespace;
  if (!spec.syncPolicy?.managedNamespaceMetadata || !name || !syncOptions.includes("CreateNamespace=true"))
    return undefined;
  const metadata = { name, labels, annotations: { ...annotations, [ANNOTATION.syncOptions]: "ServerSideApply=true" } };
  return { apiVersion: "v1", kind: "Namespace", metadata };
}

/** A manifest with the rules under which it is compared and written. */
export async function subjectOf(
  context: Context,
  schemas: Schemas,
  manifest: KubeObject,
  syncOptions: readonly string[],
): Promise<Subject> {
  const statusIsContent = await schemas.statusIsContent(manifest);
  let schema = await schemas.of(manifest);
  let prepared = prepare(manifest, schema, statusIsContent);
  if (prepared.unknown.length > 0) {
    schema = await schemas.of(manifest, true);
    prepared = prepare(manifest, schema, statusIsContent);
  }
  return {
    desired: prepared.object,
    schema,
    statusIsContent,
    generatedRecord: annotationOf(manifest, ANNOTATION.generated),
    maskedRecord: annotationOf(manifest, ANNOTATION.masked),
    unknownFields: prepared.unknown,
    validate: optionFor(manifest, syncOptions, "Validate") !== "false",
    serverSide: optionFor(manifest, syncOptions, "ServerSideApply") === "true",
    keepOthersRecord: syncOptions.includes("ClientSideApplyMigration=false"),
    handTools: handTools(context),
    revertHandEdits: applicationOptions(context.application).handEdits === "revert",
  };
}
