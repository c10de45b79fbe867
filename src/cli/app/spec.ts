import {
  type ApplicationSource,
  type ApplicationSpec,
  hasMultipleSources,
  type SyncPolicy,
  sourcesOf,
  TercetError,
} from "../../model/index.ts";
import type { SpecFlags } from "../flags/spec.ts";

/** The object with the given fields set. With neither an object nor a field, there is none. */
function patched<T extends object>(object: T | undefined, fields: Partial<T>): T | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length === 0 ? object : ({ ...object, ...Object.fromEntries(given) } as T);
}

/** The list with each new item in place of the one that has its key. */
function replacing<T>(items: T[] | undefined, added: readonly T[], keyOf: (item: T) => string): T[] | undefined {
  if (added.length === 0) return undefined;
  return [...new Map([...(items ?? []), ...added].map((item) => [keyOf(item), item])).values()];
}

const imageName = (image: string): string =>
  image.includes("=") ? image.replace(/=.*/, "") : image.replace(/@.*|:[^/]*$/, "");

function sourceWith(source: ApplicationSource, flags: SpecFlags): ApplicationSource {
  const { parameter = [], helmSet = [], helmSetString = [], values, kustomizeImage = [] } = flags;
  const parameters = [
    ...[...parameter, ...helmSet].map(([name, value]) => ({ name, value })),
    ...helmSetString.map(([name, value]) => ({ name, value, forceString: true })),
  ];
  const { helm, kustomize, directory } = source;
  return {
    ...source,
    ...patched({}, { repoURL: flags.repo, path: flags.path, chart: flags.helmChart, targetRevision: flags.revision }),
    helm: patched(helm, {
      parameters: replacing(helm?.parameters, parameters, ({ name }) => name ?? ""),
      valueFiles: values && [...values],
      releaseName: flags.releaseName,
    }),
    kustomize: patched(kustomize, { images: replacing(kustomize?.images, kustomizeImage, imageName) }),
    directory: patched(directory, {
      recurse: flags.directoryRecurse,
      include: flags.directoryInclude,
      exclude: flags.directoryExclude,
    }),
  };
}

function policyWith(policy: SyncPolicy | undefined, flags: SpecFlags): SyncPolicy | undefined {
  const { syncPolicy, syncOption = [], autoPrune: prune, selfHeal, allowEmpty } = flags;
  const switched = syncPolicy?.startsWith("auto") ? { ...policy?.automated, enabled: undefined } : undefined;
  const wanted = syncPolicy === undefined ? policy?.automated : switched;
  if (!wanted && (prune || selfHeal || allowEmpty)) {
    throw new TercetError(
      "--auto-prune, --self-heal and --allow-empty need automated sync. Add --sync-policy automated.",
    );
  }
  const added = syncOption.filter((option) => !option.startsWith("!"));
  const options = replacing(policy?.syncOptions, added, (option) => option.replace(/=.*/, "")) ?? policy?.syncOptions;
  const changed = {
    ...policy,
    automated: wanted && patched(wanted, { prune, selfHeal, allowEmpty }),
    syncOptions: options?.filter((option) => !syncOption.includes(`!${option}`)),
    retry: patched(policy?.retry, { limit: flags.syncRetryLimit }),
  };
  return Object.values(changed).some(Boolean) ? changed : undefined;
}

/** A spec as the flags of `app create` or `app set` change it. What they do not name stays. */
export function specWith(spec: ApplicationSpec, flags: SpecFlags): ApplicationSpec {
  const { destServer: server, destName: name, destNamespace, sourcePosition } = flags;
  if (server && name) throw new TercetError("Give --dest-server or --dest-name, not both.");
  const sources = sourcesOf(spec);
  const touchesSource = JSON.stringify(sourceWith({ repoURL: "" }, flags)) !== JSON.stringify({ repoURL: "" });
  const index = (sourcePosition ?? (sources.length > 1 ? 0 : 1)) - 1;
  if (touchesSource && !sources[index])
    throw new TercetError(`Say which source to change: give --source-position, from 1 to ${sources.length}.`);
  const changed = sources.map((source, at) => (at === index ? sourceWith(source, flags) : source));
  return {
    ...spec,
    ...patched({}, { project: flags.project, revisionHistoryLimit: flags.revisionHistoryLimit }),
    ...(hasMultipleSources(spec) ? { sources: changed } : { source: changed[0] }),
    destination: {
      ...(server || name ? { server, name } : spec.destination),
      namespace: destNamespace ?? spec.destination.namespace,
    },
    syncPolicy: policyWith(spec.syncPolicy, flags),
  };
}
