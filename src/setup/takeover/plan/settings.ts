// Argo CD takes some settings as flags and variables of its pods. Tercet reads them from argocd-cmd-params-cm.
import type { Finding } from "../../../api/index.ts";
import { dataOf } from "../../../home/index.ts";
import { NOTIFICATIONS, reviewSettings, rowOf } from "../../../model/index.ts";
import { type Found, inRoles, named, type Part, partsOf, type Role } from "../found.ts";
import { blocker, change, type Contribution, create, type Step, titleOf } from "../steps.ts";
import { expanded, flagValues, variablesOf } from "./variables.ts";

const PARAMETERS = "argocd-cmd-params-cm";

/** `joint` is for a flag that may be repeated. */
type Spelling = readonly [flag: string, variable: string, joint?: string];

const SET = "ARGOCD_APPLICATIONSET_CONTROLLER";
const REPO = "ARGOCD_REPO_SERVER";

/** The keys that Tercet honours or refuses, with the part that reads each, and how else that part may be told. */
const SPELLINGS: Partial<Record<Role, Readonly<Record<string, Spelling>>>> = {
  controller: {
    "application.namespaces": ["application-namespaces", "ARGOCD_APPLICATION_NAMESPACES", ","],
    "controller.sync.timeout.seconds": ["sync-timeout", "ARGOCD_APPLICATION_CONTROLLER_SYNC_TIMEOUT"],
    "controller.ignore.normalizer.jq.timeout": [
      "ignore-normalizer-jq-execution-timeout-seconds",
      "ARGOCD_IGNORE_NORMALIZER_JQ_TIMEOUT",
    ],
  },
  server: {
    "server.insecure": ["insecure", "ARGOCD_SERVER_INSECURE"],
    "server.rootpath": ["rootpath", "ARGOCD_SERVER_ROOTPATH"],
    "server.basehref": ["basehref", "ARGOCD_SERVER_BASEHREF"],
    "server.disable.auth": ["disable-auth", "ARGOCD_SERVER_DISABLE_AUTH"],
    "server.listen.address": ["address", "ARGOCD_SERVER_LISTEN_ADDRESS"],
    "server.metrics.listen.address": ["metrics-address", "ARGOCD_SERVER_METRICS_LISTEN_ADDRESS"],
    "server.api.content.types": ["api-content-types", "ARGOCD_API_CONTENT_TYPES"],
    "server.content.security.policy": ["content-security-policy", "ARGOCD_SERVER_CONTENT_SECURITY_POLICY"],
    "server.sync.replace.allowed": ["sync-with-replace-allowed", "ARGOCD_SYNC_WITH_REPLACE_ALLOWED"],
    "server.tls.minversion": ["tlsminversion", "ARGOCD_TLS_MIN_VERSION"],
    "server.tls.maxversion": ["tlsmaxversion", "ARGOCD_TLS_MAX_VERSION"],
    "server.tls.ciphers": ["tlsciphers", "ARGOCD_TLS_CIPHERS"],
    "server.dex.server": ["dex-server", "ARGOCD_SERVER_DEX_SERVER"],
    "server.dex.server.plaintext": ["dex-server-plaintext", "ARGOCD_SERVER_DEX_SERVER_PLAINTEXT"],
    "server.dex.server.strict.tls": ["dex-server-strict-tls", "ARGOCD_SERVER_DEX_SERVER_STRICT_TLS"],
  },
  repo: {
    "reposerver.enable.git.submodule": ["", "ARGOCD_GIT_MODULES_ENABLED"],
    "reposerver.git.request.timeout": ["", "ARGOCD_GIT_REQUEST_TIMEOUT"],
    "reposerver.plugin.tar.exclusions": ["plugin-tar-exclude", `${REPO}_PLUGIN_TAR_EXCLUSIONS`, ";"],
    "reposerver.include.hidden.directories": ["include-hidden-directories", `${REPO}_INCLUDE_HIDDEN_DIRECTORIES`],
    "reposerver.oci.layer.media.types": ["oci-layer-media-types", `${REPO}_OCI_LAYER_MEDIA_TYPES`, ","],
    "reposerver.helm.manifest.max.extracted.size": [
      "helm-manifest-max-extracted-size",
      `${REPO}_HELM_MANIFEST_MAX_EXTRACTED_SIZE`,
    ],
    "reposerver.oci.manifest.max.extracted.size": [
      "oci-manifest-max-extracted-size",
      `${REPO}_OCI_MANIFEST_MAX_EXTRACTED_SIZE`,
    ],
    "reposerver.max.combined.directory.manifests.size": [
      "max-combined-directory-manifests-size",
      `${REPO}_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE`,
    ],
  },
  sets: {
    "applicationsetcontroller.policy": ["policy", `${SET}_POLICY`],
    "applicationsetcontroller.enable.policy.override": ["enable-policy-override", `${SET}_ENABLE_POLICY_OVERRIDE`],
    "applicationsetcontroller.dryrun": ["dry-run", `${SET}_DRY_RUN`],
    "applicationsetcontroller.namespaces": ["applicationset-namespaces", `${SET}_NAMESPACES`, ","],
    "applicationsetcontroller.global.preserved.annotations": [
      "preserved-annotations",
      `${SET}_GLOBAL_PRESERVED_ANNOTATIONS`,
      ",",
    ],
    "applicationsetcontroller.global.preserved.labels": ["preserved-labels", `${SET}_GLOBAL_PRESERVED_LABELS`, ","],
    "applicationsetcontroller.enable.scm.providers": ["enable-scm-providers", `${SET}_ENABLE_SCM_PROVIDERS`],
    "applicationsetcontroller.allowed.scm.providers": ["allowed-scm-providers", `${SET}_ALLOWED_SCM_PROVIDERS`, ","],
    "applicationsetcontroller.enable.tokenref.strict.mode": ["token-ref-strict-mode", `${SET}_TOKENREF_STRICT_MODE`],
    "applicationsetcontroller.enable.new.git.file.globbing": [
      "enable-new-git-file-globbing",
      `${SET}_ENABLE_NEW_GIT_FILE_GLOBBING`,
    ],
    "applicationsetcontroller.enable.git.submodule": ["", "ARGOCD_GIT_MODULES_ENABLED"],
    "applicationsetcontroller.requeue.after": ["", `${SET}_REQUEUE_AFTER`],
    "applicationsetcontroller.status.max.resources.count": [
      "max-resources-status-count",
      `${SET}_MAX_RESOURCES_STATUS_COUNT`,
    ],
  },
  notifications: {
    "notificationscontroller.selfservice.enabled": [
      "self-service-notification-enabled",
      "ARGOCD_NOTIFICATION_CONTROLLER_SELF_SERVICE_NOTIFICATION_ENABLED",
    ],
  },
};

interface PodSetting {
  readonly key: string;
  readonly value: string;
  readonly isSecret: boolean;
  readonly part: Part;
}

function toldTo(found: Found, part: Part): PodSetting[] {
  const variables = variablesOf(found, part);
  return Object.entries(SPELLINGS[part.role] ?? {}).flatMap(([key, [flag, name, joint]]) => {
    const isSwitch = /^(?:true|false)$/.test(rowOf(key)?.type.default ?? "");
    const given = flag ? flagValues(part, flag, isSwitch) : [];
    const text = joint && given.length > 0 ? given.join(joint) : given.at(-1);
    const variable = variables.get(name);
    const { value, isSecret } = expanded(text ?? variable?.value ?? "", variables);
    // A flag reads 1 and t as true, and the key would not.
    const spelt = isSwitch && text !== undefined ? String(/^[1t]/i.test(value ?? "")) : value;
    return spelt ? { key, value: spelt, isSecret: isSecret || (text === undefined && !!variable?.isSecret), part } : [];
  });
}

/** Those that the ConfigMap lacks or contradicts. */
function settingsInPods(found: Found): PodSetting[] {
  const stored = dataOf(named(found, "ConfigMap", PARAMETERS));
  return partsOf(found)
    .flatMap((part) => toldTo(found, part))
    .filter(({ key, value }) => stored[key] !== value);
}

/** What the move adds to argocd-cmd-params-cm. */
export const carriedSettings = (found: Found): Record<string, string> =>
  Object.fromEntries(settingsInPods(found).flatMap(({ key, value, isSecret }) => (isSecret ? [] : [[key, value]])));

/** Sets keys of one of the home namespace's ConfigMaps. One that is made for this stays, since others may add to it. */
export function setKeys(found: Found, name: string, keys: Record<string, string>, says: string): Step[] {
  const { namespace } = found.home;
  const live = named(found, "ConfigMap", name);
  const data = dataOf(live);
  const target = { apiVersion: "v1", kind: "ConfigMap", namespace, name };
  const steps = change(says, target, { data }, { data: { ...data, ...keys } });
  if (live || steps.length === 0) return steps;
  const metadata = { name, namespace, labels: { "app.kubernetes.io/part-of": "argocd" } };
  const object = { apiVersion: "v1", kind: "ConfigMap", metadata };
  return [{ kind: "create", says: create(object).says, object, stays: true }, ...steps];
}

/** Flags that change whom a part serves, and that Tercet has no setting for. */
function unsupportedFlags(found: Found): Finding[] {
  const usual: [Role, string, string][] = [
    ["notifications", "app-label-selector", ""],
    ["notifications", "config-map-name", NOTIFICATIONS.configMap],
    ["notifications", "secret-name", NOTIFICATIONS.secret],
    ...(["controller", "sets", "notifications", "server"] as const).map((role): [Role, string, string] => [
      role,
      "namespace",
      found.home.namespace,
    ]),
  ];
  return usual.flatMap(([role, flag, value]) =>
    inRoles(partsOf(found), role)
      .filter((part) => flagValues(part, flag).some((given) => given !== value && !given.startsWith("$(")))
      .map(({ workload }) =>
        blocker(
          `${titleOf(workload)} runs with --${flag}, which Tercet lacks. It would ${value ? `read ${value}` : "notify for every application"}.`,
          "Make Argo CD work without that flag first.",
          { check: "unsupported" },
        ),
      ),
  );
}

export function settingsPlan(found: Found): Contribution {
  const carried = carriedSettings(found);
  const inPods = settingsInPods(found);
  const secret = inPods
    .filter(({ isSecret }) => isSecret)
    .map(({ key, part }) =>
      blocker(
        `${titleOf(part.workload)} takes ${key} from a Secret, whose value is not copied to a ConfigMap.`,
        `Set ${key} to the same value in ${PARAMETERS}.`,
        { check: "setting" },
      ),
    );
  const refused = inPods.flatMap(({ key, part }) =>
    reviewSettings(PARAMETERS, { [key]: carried[key] })
      .filter(({ kind }) => ["refused", "blocker", "unreadable"].includes(kind))
      .map(({ message, fix = "" }) =>
        blocker(message, `${fix} Here it is a flag or a variable of ${titleOf(part.workload)}.`.trim(), {
          check: "setting",
        }),
      ),
  );
  const says = `Copy from Argo CD's flags and variables to ${PARAMETERS}: ${Object.keys(carried).join(", ")}`;
  return {
    steps: setKeys(found, PARAMETERS, carried, says),
    findings: [...secret, ...refused, ...unsupportedFlags(found)],
  };
}
