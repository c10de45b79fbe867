import { readPolicy } from "../../access/index.ts";
import type { Finding } from "../../api/index.ts";
import { settingsFaults } from "../../engine/index.ts";
import { closestWord, isObject, isTrue, type Json, parseYaml, type Settings, valueAt } from "../../model/index.ts";
import { refusalOf } from "./failure.ts";

type Data = Settings["data"];

const READ = [
  "admin.enabled",
  "application.instanceLabelKey",
  "application.namespaces",
  "application.resourceTrackingMethod",
  "application.sync.impersonation.enabled",
  "application.sync.impersonation.enforced",
  "application.sync.requireOverridePrivilegeForRevisionSync",
  "cluster.inClusterEnabled",
  "controller.sync.timeout.seconds",
  "globalProjects",
  "helm.enable",
  "helm.valuesFileSchemes",
  "installationID",
  "jsonnet.enable",
  "kustomize.buildOptions",
  "kustomize.enable",
  "oidc.config",
  "passwordPattern",
  "resource.customizations",
  "resource.exclusions",
  "resource.inclusions",
  "resource.sensitive.mask.annotations",
  "server.insecure",
  "server.maxPodLogsToRender",
  "server.rbac.disableApplicationFineGrainedRBACInheritance",
  "server.rbac.rollback.enforce.enable",
  "tercet.diff.handTools",
  "tercet.health.childApplications",
  "url",
  "users.anonymous.enabled",
  "users.session.duration",
];
const READ_FAMILIES = /^(?:accounts|kustomize\.buildOptions|resource\.customizations|tercet\.limits)\./;

/** They tune Argo CD's own processes, or ask for what Tercet does anyway. */
const NEEDLESS = [
  /^(?:redis|repo\.server|commit\.server|commitserver|dexserver|applicationsetcontroller|notificationscontroller)\b/,
  /^resource\.(?:compareoptions|ignoreResourceUpdatesEnabled|respectRBAC)$/,
  /^(?:controller|server|reposerver)\.(?:log|repo\.server|dex\.server|k8s\w*|profile|sharding)\./,
  /^controller\.(?:diff\.server\.side|resource\.health\.persist)$|\.(?:processors|parallelism\.limit|cache\..+)$/,
];

interface Gap extends Omit<Finding, "check" | "message"> {
  readonly keys: RegExp;
  /** Whether the value turns the feature on. Without this, any value does. */
  readonly inUse?: (value: string, data: Data) => boolean;
  readonly what: string;
}

function yamlOf(text: string | undefined): Json | undefined {
  try {
    return parseYaml(text ?? "", "argocd-cm");
  } catch {
    return undefined;
  }
}

function hasActions(text: string): boolean {
  const kinds = yamlOf(text);
  return isObject(kinds) && Object.values(kinds).some((each) => valueAt(each, "actions"));
}

const ACTIONS = {
  severity: "note",
  what: "Tercet runs no Lua actions. It has restart, scale, pause, suspend and resume for Kubernetes' own workloads.",
} as const;

const GAPS: readonly Gap[] = [
  {
    keys: /^dex\.config$/,
    inUse: (_value, data) => !data["oidc.config"]?.trim(),
    severity: "blocker",
    what: "Tercet has no bundled Dex, so single sign-on would stop.",
    fix: "Name your provider, or a Dex that you run yourself, in oidc.config.",
  },
  {
    keys: /^oidc\.config$/,
    inUse: (value) => ["azure", "enableUserInfoGroups"].some((field) => valueAt(yamlOf(value), field)),
    severity: "blocker",
    what: "Tercet refuses the fields azure and enableUserInfoGroups, so single sign-on would stop.",
    fix: "Use a client secret, and have the provider put the groups in the ID token.",
  },
  {
    keys: /^(?:repositories|repository\.credentials|helm\.repositories)$/,
    inUse: (value) => value !== "[]",
    severity: "blocker",
    what: "Tercet reads repositories and their credentials only from Secrets.",
    fix: 'Register each with "tercet repo add", and remove the key.',
  },
  {
    keys: /^server\.(?:rootpath|basehref)$/,
    inUse: (value) => value !== "/",
    severity: "blocker",
    what: "Tercet serves its UI and API only at the root of a host.",
    fix: "Give it a host name of its own, and remove the key.",
  },
  {
    keys: /^server\.disable\.auth$/,
    inUse: isTrue,
    severity: "blocker",
    what: "Tercet always checks who is calling, so clients without a token would be refused.",
    fix: "Give them tokens, or set users.anonymous.enabled and a policy.default. Then remove the key.",
  },
  { keys: /^resource\.customizations\.actions\./, ...ACTIONS },
  { keys: /^resource\.customizations$/, inUse: hasActions, ...ACTIONS },
  { keys: /^configManagementPlugins$/, severity: "note", what: "Tercet runs no config management plugins." },
  { keys: /^hydrator\.enabled$/, inUse: isTrue, severity: "note", what: "Tercet has no source hydrator." },
  { keys: /^exec\.enabled$/, inUse: isTrue, severity: "note", what: "Tercet has no web terminal." },
  { keys: /^statusbadge\.enabled$/, inUse: isTrue, severity: "note", what: "Tercet serves no status badges." },
  { keys: /^extension\.config\b/, severity: "note", what: "Tercet has no proxy extensions." },
  {
    keys: /^kustomize\.path\./,
    severity: "note",
    what: "Tercet runs the program at that path, and does not ship it.",
    fix: "Add it to Tercet's image.",
  },
  {
    keys: /^timeout\.(?:hard\.)?reconciliation\b/,
    inUse: (value) => !/^0s?$/.test(value),
    severity: "note",
    what: "Tercet looks at Git every 180 s, whatever is set here.",
    fix: 'For another period, give "tercet serve" --interval.',
  },
];

/** What a ConfigMap of Argo CD asks for that Tercet would not do. Values are never quoted: some are credentials. */
export function keyFindings(configMap: string, data: Data): Finding[] {
  const keys = Object.keys(data)
    .filter((key) => data[key]?.trim())
    .sort();
  const gaps = GAPS.flatMap(({ keys: pattern, inUse = () => true, what, ...rest }): Finding[] => {
    const used = keys.filter((key) => pattern.test(key) && inUse(data[key]?.trim() ?? "", data));
    return used.length > 0
      ? [{ ...rest, check: "unsupported", message: `${configMap}, ${used.join(", ")}: ${what}` }]
      : [];
  });
  const patterns = [READ_FAMILIES, ...NEEDLESS, ...GAPS.map((gap) => gap.keys)];
  const others = keys.filter((key) => !READ.includes(key) && !patterns.some((pattern) => pattern.test(key)));
  const misspelt = others.flatMap((key): Finding[] => {
    const meant = closestWord(key, READ);
    const message = `${configMap}: ${key} is not a setting, and is ignored. Did you mean "${meant}"?`;
    return meant ? [{ severity: "problem", check: "setting", message }] : [];
  });
  const unread = others.filter((key) => !closestWord(key, READ));
  const message = `${configMap} has keys that Tercet does not read: ${unread.join(", ")}.`;
  return [
    ...gaps,
    ...misspelt,
    ...(unread.length > 0 ? [{ severity: "note", check: "setting", message } as const] : []),
  ];
}

/** The settings that Tercet reads, and cannot make sense of. */
export function refusedSettings(settings: Settings, policy: Data): Finding[] {
  return [...settingsFaults(settings), ...refusalOf(() => readPolicy(policy))].map((message) => ({
    severity: "blocker",
    check: "setting",
    message,
  }));
}
