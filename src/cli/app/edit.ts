import {
  type Application,
  ARGO_API_VERSION,
  checkApplication,
  FINALIZER,
  type Json,
  jsonEqual,
  mergePatchBetween,
  stringifyJson,
  TercetError,
} from "../../model/index.ts";
import { withMetadataOf } from "../../service/index.ts";
import { readApplicationFile } from "../application-file.ts";
import { withClient } from "../client/client.ts";
import { refOf } from "../connect.ts";
import type { ServerFlags } from "../flags/server.ts";
import type { SpecFlags } from "../flags/spec.ts";
import type { Pair } from "../flags/values.ts";
import { warn } from "../output/terminal.ts";
import { specWith } from "./spec.ts";
import { refuseIfUndone } from "./undone.ts";

export interface EditFlags extends ServerFlags, SpecFlags {
  readonly validate?: boolean;
  readonly file?: string;
  readonly upsert?: boolean;
  readonly force?: boolean;
  readonly label?: readonly Pair[];
  readonly annotations?: readonly Pair[];
  readonly setFinalizer?: boolean;
}

function fromFlags(name: string | undefined, { repo, destServer, destName }: EditFlags): Application {
  if (name === undefined || !repo || !(destServer || destName)) {
    throw new TercetError(
      "Give a name, --repo, --path (or --helm-chart) and --dest-name (or --dest-server); or a manifest with -f.",
    );
  }
  return {
    apiVersion: ARGO_API_VERSION,
    kind: "Application",
    metadata: { name },
    spec: { project: "default", source: { repoURL: repo }, destination: {} },
  };
}

const withPairs = (map?: Record<string, string>, pairs?: readonly Pair[]): Record<string, string> | undefined =>
  pairs ? { ...map, ...Object.fromEntries(pairs) } : map;

function warnOf({ apiVersion, kind, metadata, spec }: Application): void {
  const { problems } = checkApplication({ apiVersion, kind, metadata: { name: metadata.name }, spec } as Json);
  for (const { severity, message } of problems) if (severity === "warning") warn(message);
}

export async function create(given: string | undefined, flags: EditFlags): Promise<void> {
  const base = flags.file === undefined ? fromFlags(given, flags) : await readApplicationFile(flags.file);
  const { name, appNamespace } = refOf(given ?? base.metadata.name, flags);
  const { labels, annotations, finalizers, namespace } = base.metadata;
  const metadata = {
    ...base.metadata,
    name,
    namespace: appNamespace ?? namespace,
    labels: withPairs(labels, flags.label),
    annotations: withPairs(annotations, flags.annotations),
    finalizers: flags.setFinalizer ? [...new Set([...(finalizers ?? []), FINALIZER.resources])] : finalizers,
  };
  const application = { ...base, metadata, spec: specWith(base.spec, flags) };
  if (flags.file === undefined) warnOf(application);
  const outcome = await withClient(flags, async (client) => {
    const { applications } = client;
    const [before] = (await applications.list({ name, appNamespace: metadata.namespace })).items;
    if (before && flags.upsert) {
      const ref = { name, appNamespace: metadata.namespace };
      await refuseIfUndone(client, ref, { application: withMetadataOf(before, application) }, flags);
    }
    const after = await applications.create(application, { upsert: flags.upsert, validate: flags.validate });
    if (before?.metadata.uid !== after.metadata.uid) return "created";
    return flags.upsert && before?.metadata.resourceVersion !== after.metadata.resourceVersion
      ? "updated"
      : "unchanged";
  });
  process.stdout.write(`application '${name}' ${outcome}\n`);
}

export function set(name: string, flags: EditFlags): Promise<void> {
  const ref = refOf(name, flags);
  return withClient(flags, async (client) => {
    const { applications } = client;
    const application = await applications.get(ref);
    const spec = specWith(application.spec, flags);
    const same = jsonEqual(spec, application.spec);
    warnOf({ ...application, spec });
    if (!same) await refuseIfUndone(client, ref, { application: { ...application, spec } }, flags);
    // A patch leaves alone what someone else has just changed, but only a whole spec can skip the render.
    if (flags.validate === false) await applications.updateSpec(ref, spec, { validate: false });
    else if (!same)
      await applications.patch(ref, stringifyJson({ spec: mergePatchBetween(application.spec, spec) }), "merge");
    process.stdout.write(`application '${ref.name}' ${same ? "unchanged" : "updated"}\n`);
  });
}
