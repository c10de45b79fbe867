import type { Finding } from "../../api/index.ts";
import type { Target } from "../../engine/index.ts";
import {
  type Application,
  automationOf,
  describeKey,
  IN_CLUSTER,
  keyId,
  keyOfStatus,
  numberAt,
  type Warning,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import type { Compared } from "../../service/index.ts";
import { groupBy } from "../../views/index.ts";
import { ignores, isArgoController, WORKLOADS } from "../../setup/index.ts";
import { dormantFight } from "./fights.ts";

const WARNINGS: Readonly<Record<string, Pick<Finding, "severity" | "check">>> = {
  IgnoreRuleWarning: { severity: "problem", check: "ignore-rule" },
  IgnoredChangeWarning: { severity: "problem", check: "ignore-rule" },
  SyncOptionWarning: { severity: "problem", check: "option" },
  SharedResourceWarning: { severity: "problem", check: "field-fight" },
  ExcludedResourceWarning: { severity: "note", check: "manifest" },
  SkippedFileWarning: { severity: "note", check: "manifest" },
};

const MOST_OF_A_TYPE = 3;

/** The engine's warnings. Many of one type make one finding, and fights over a field are told in other words. */
export function warningFindings({ spec }: Application, warnings: readonly Warning[]): Finding[] {
  const unseen = { severity: automationOf(spec)?.prune ? "unchecked" : "note", check: "access" } as const;
  return groupBy(warnings, ({ type }) => type).flatMap(([type, group]) => {
    if (type === "FieldConflictWarning") return [];
    const findings = group.map(({ message: text }): Finding => {
      const [message = "", ...rest] = text.split("\n");
      const kind = type === "UnseenResourceWarning" ? unseen : WARNINGS[type];
      return { severity: "problem", check: "manifest", ...kind, message, snippet: rest.join("\n") || undefined };
    });
    const [first, ...others] = findings;
    if (!first || findings.length <= MOST_OF_A_TYPE || first.snippet) return findings;
    const message = `${first.message} There are ${others.length} more like it.`;
    return { ...first, message, details: others.map((each) => each.message) };
  });
}

/** To move, Argo CD's controller is scaled to zero. An application that deploys it would undo that. */
function deploysArgo({ context, comparison }: Compared, homeNamespace: string): Finding[] {
  const controller = comparison.targets.find(
    ({ key, manifest }) =>
      key.namespace === homeNamespace &&
      WORKLOADS.some(({ kind }) => kind === key.kind) &&
      isArgoController(manifest) &&
      numberAt(manifest, "spec", "replicas") !== 0 &&
      !ignores(context.application, key, "/spec/replicas"),
  );
  if (!controller || context.server !== IN_CLUSTER.server) return [];
  return [
    {
      severity: automationOf(context.application.spec) ? "blocker" : "note",
      check: "argo-cd",
      message: `It deploys Argo CD's own ${describeKey(controller.key)}. After the move, a sync would start that again beside Tercet.`,
      fix: "Have it ignore the fields that the move changes. This prints what to commit:",
      command: "tercet takeover --dry-run",
    },
  ];
}

/** Kinds to which the stored status gives a health, as a later release of Argo CD may. */
function withoutHealth({ context, comparison: { targets } }: Compared): Finding[] {
  const stored = (context.application.status?.resources ?? []).filter(({ health }) => health?.status);
  const judged = new Set(stored.map((each) => keyId(keyOfStatus(each))));
  const kinds = new Set(
    targets.filter(({ key, live, health }) => live && !health && judged.has(keyId(key))).map(({ key }) => key.kind),
  );
  if (kinds.size === 0) return [];
  return [
    {
      severity: "note",
      check: "unsupported",
      message: `Tercet has no health rule for ${someOf([...kinds].sort())}, where Argo CD has one. No wave would wait for these.`,
      fix: "Name each in tercet.health.usualConditions in argocd-cm, or add a health script.",
    },
  ];
}

const agreesWithAutoscaler = ({ subject, manifest, verdict, ignored }: Target): boolean =>
  Boolean(subject?.autoscaled) &&
  numberAt(manifest, "spec", "replicas") !== undefined &&
  !verdict?.decisions.some(({ site }) => site.address[0] === "spec" && site.address[1] === "replicas") &&
  !ignored?.paths.some(({ path }) => "spec/replicas".startsWith(path.join("/")));

/** What an application's objects show, whether or not they differ. */
export const objectFindings = (compared: Compared, homeNamespace: string): Finding[] => [
  ...deploysArgo(compared, homeNamespace),
  ...compared.comparison.targets.filter(agreesWithAutoscaler).map(({ key }) => dormantFight(key)),
  ...withoutHealth(compared),
];
