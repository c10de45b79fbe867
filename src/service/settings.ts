import { stat } from "node:fs/promises";
import type { Home } from "../home/index.ts";
import { displayUrl, setting, timestamp, trackingOf } from "../model/index.ts";
import { packageVersion } from "../platform/index.ts";
import type { Backend } from "./backend.ts";

const CUSTOMIZATION = /^resource\.customizations\.(health|ignoreDifferences|ignoreResourceUpdates|actions)\.(.+)$/;

const [STATUS_RULE, NO_RULE] = ["jsonPointers:\n- /status\n", "jsonPointers: null\n"];

function resourceOverrides({ settings }: Home): Record<string, Record<string, string | undefined>> {
  // Argo CD's CLI compares by these rules, and no comparison here looks at a status.
  const overrides = new Map<string, Record<string, string | undefined>>([
    ["*/*", { ignoreDifferences: STATUS_RULE, ignoreResourceUpdates: STATUS_RULE }],
  ]);
  for (const [key, text] of Object.entries(settings.data)) {
    const [, field, kind] = CUSTOMIZATION.exec(key) ?? [];
    const id = kind === "all" ? "*/*" : kind?.replace("_", "/");
    if (!id || !field) continue;
    const given = field === "health" ? { healthLua: text, "health.lua": text } : { [field]: text };
    overrides.set(id, { ignoreDifferences: NO_RULE, ignoreResourceUpdates: NO_RULE, ...overrides.get(id), ...given });
  }
  return Object.fromEntries(overrides);
}

/** `GET /api/v1/settings`, from named keys only. Someone who has not logged in gets no scripts. */
export function publicSettings(home: Home, { loggedIn }: { loggedIn: boolean }): object {
  const { data } = home.settings;
  const { method, labelKey, installationId } = trackingOf(home.settings);
  return {
    url: data.url && displayUrl(data.url),
    appLabelKey: labelKey,
    trackingMethod: method,
    installationID: installationId || undefined,
    controllerNamespace: loggedIn ? home.namespace : undefined,
    appsInAnyNamespaceEnabled: setting(data, "application.namespaces").length > 0 || undefined,
    impersonationEnabled: setting(data, "application.sync.impersonation.enabled") || undefined,
    syncWithReplaceAllowed: setting(data, "server.sync.replace.allowed") || undefined,
    statusBadgeEnabled: setting(data, "statusbadge.enabled") || undefined,
    statusBadgeRootUrl: displayUrl(setting(data, "statusbadge.url")) || undefined,
    passwordPattern: setting(data, "passwordPattern"),
    kustomizeOptions: loggedIn ? { BuildOptions: data["kustomize.buildOptions"] ?? "", BinaryPath: "" } : undefined,
    resourceOverrides: loggedIn ? resourceOverrides(home) : undefined,
  };
}

/** `GET /api/version`. Only someone who has logged in learns more than the number. */
export async function versionInfo(backend: Backend, { loggedIn }: { loggedIn: boolean }): Promise<object> {
  const Version = `v${packageVersion()}+tercet`;
  if (!loggedIn) return { Version };
  const [HelmVersion, KustomizeVersion, JsonnetVersion] = await backend.withSources((sources) =>
    Promise.all(["helm", "kustomize", "jsonnet"].map((name) => sources.programVersion(name))),
  );
  return {
    Version,
    // A build records no time, so that it can be repeated byte for byte. This is when the program's file was written.
    BuildDate: timestamp((await stat(new URL(import.meta.url))).mtimeMs),
    Platform: `${process.platform}/${process.arch === "x64" ? "amd64" : process.arch}`,
    HelmVersion,
    KustomizeVersion,
    JsonnetVersion,
  };
}

/** `GET /api/v1/settings/plugins`. */
export const pluginList = (backend: Backend): Promise<{ plugins: { name: string }[] }> =>
  backend.withSources(async (sources) => ({ plugins: sources.pluginNames().map((name) => ({ name })) }));
