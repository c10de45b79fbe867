import { type ApplicationSource, hashJson, settingText } from "../../model/index.ts";
import { pluginFact } from "../plugins/former.ts";
import type { Plugins } from "../plugins/plugins.ts";
import type { Remotes } from "../fetch/remotes.ts";
import { keysOfProject } from "../sops/keys.ts";
import { ignoredInSpec } from "./slips/fields.ts";
import type { Programs } from "./programs.ts";
import type { Capabilities, DestinationQuery, RenderRequest } from "../types.ts";

/**
 * Reads, by name, an input of a render that is neither a file nor part of the source's spec:
 * `variable:NAME`, `setting:KEY`, `program:NAME`, `base:URL`, `signers:URL`, `chart:NAME REPOSITORY`, `spec:strays`,
 * `plugin:SUBJECT`, `sops:keys`, `read:QUERY`, `cluster:version` or `cluster:apis`.
 * A render notes those that it asks for, and stays valid while they keep their values.
 */
export type Facts = (name: string) => Promise<string>;

/** The variables that fields of a source may use. */
export function buildEnvironment(
  request: RenderRequest,
  source: ApplicationSource,
  revision: string,
): Map<string, string> {
  const { destination, project } = request.application.spec;
  return new Map([
    ["ARGOCD_APP_NAME", request.instance],
    ["ARGOCD_APP_NAMESPACE", destination.namespace ?? ""],
    ["ARGOCD_APP_PROJECT_NAME", project || "default"],
    ["ARGOCD_APP_REVISION", revision],
    ["ARGOCD_APP_REVISION_SHORT", revision.slice(0, 7)],
    ["ARGOCD_APP_REVISION_SHORT_8", revision.slice(0, 8)],
    ["ARGOCD_APP_SOURCE_REPO_URL", source.repoURL],
    ["ARGOCD_APP_SOURCE_PATH", source.path ?? ""],
    ["ARGOCD_APP_SOURCE_TARGET_REVISION", source.targetRevision ?? ""],
  ]);
}

/** Replaces `$NAME` and `${NAME}`, and `$$` by `$`. A name that has no value stays as it is written. */
export function expandVariables(text: string, valueOf: (name: string) => string | undefined): string {
  const expand = (written: string, name: string): string => (name === "$" ? "$" : (valueOf(name) ?? written));
  // Past the last `}`, each `${` would search to the end in vain.
  const end = text.lastIndexOf("}") + 1;
  const head = text
    .slice(0, end)
    .replace(/\$(?:\{([^}]*)\}|([$*#@!?\d-]|\w+))/g, (all, braced?: string, bare = "") => expand(all, braced ?? bare));
  return head + text.slice(end).replace(/\$([$*#@!?\d-]|\w+)/g, expand);
}

const apiHashes = new WeakMap<Capabilities["apiVersions"], string>();

function hashApis(apis: Capabilities["apiVersions"] | undefined): string {
  if (!apis) return "";
  const hash = apiHashes.get(apis) ?? hashJson(apis);
  apiHashes.set(apis, hash);
  return hash;
}

export function factsOf(
  request: RenderRequest,
  source: ApplicationSource,
  revision: string,
  { programs, remotes, plugins }: { programs: Programs; remotes: Remotes; plugins: Plugins },
): Facts {
  return async (name) => {
    const [kind, subject] = [name.slice(0, name.indexOf(":")), name.slice(name.indexOf(":") + 1)];
    if (kind === "variable") return buildEnvironment(request, source, revision).get(subject) ?? "";
    if (kind === "setting") return settingText(request.settings.data, subject);
    if (kind === "spec") {
      const ignored = ignoredInSpec(request, source);
      return ignored.length > 0 ? hashJson(ignored) : "";
    }
    if (kind === "program") return (await programs.find(subject))?.version ?? "";
    if (kind === "plugin") return pluginFact(plugins, request, source, subject);
    // No render that has taken in a secret holds for a request that gets none.
    if (request.withoutSecrets && (kind === "sops" || kind === "read")) return "withheld";
    if (kind === "sops")
      return hashJson(keysOfProject(request.repositories.sopsKeys, request.application.spec.project));
    if (kind === "read") {
      // A render that is no longer made of it must not fail for it.
      const found = await request.readDestination?.(JSON.parse(subject) as DestinationQuery).catch(() => "failed");
      return hashJson(found ?? null);
    }
    if (kind === "signers") return remotes.signersKey(subject);
    if (kind === "base") return remotes.baseAccessKey(subject, source);
    if (kind === "chart") {
      const [chart = "", ...repository] = subject.split(" ");
      return remotes.dependencyAccessKey(repository.join(" "), decodeURIComponent(chart), source);
    }
    const capabilities = await request.capabilities();
    return subject === "version" ? (capabilities?.kubeVersion ?? "") : hashApis(capabilities?.apiVersions);
  };
}
