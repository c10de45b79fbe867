import { unrestricted } from "../../access/index.ts";
import type { DoctorReport, Finding } from "../../api/index.ts";
import type { Cluster } from "../../cluster/index.ts";
import { examine, reportOf } from "../../explain/index.ts";
import { type Backend, directBackend, withOwnSources } from "../../service/index.ts";
import type { Found } from "../../setup/index.ts";

export type Findings = Pick<DoctorReport, "installation" | "applications">;

/** The doctor's blockers of this check are plugins and an Argo CD that deploys itself, which the plan deals with. */
const isLeftOpen = ({ check, severity }: Finding): boolean => check !== "argo-cd" || severity !== "blocker";

/** The doctor's findings, under the settings that Tercet will have. A held application blocks nothing. */
export async function doctorFindings(
  cluster: Cluster,
  { home }: Found,
  { held, plugin }: { held: readonly string[]; plugin?: readonly string[] },
): Promise<Findings> {
  const backend: Backend = {
    ...directBackend(cluster, home.namespace),
    home: async () => home,
    withSources: (use) => withOwnSources(use, plugin),
  };
  const report = await reportOf(await examine(backend, unrestricted(""), { dryRun: true }, cluster.closed));
  const excused = (finding: Finding): Finding =>
    finding.severity === "blocker" ? { ...finding, severity: "problem" } : finding;
  return {
    installation: report.installation.filter(isLeftOpen),
    applications: report.applications.map((each) => {
      const findings = each.findings.filter(isLeftOpen);
      return { ...each, findings: held.includes(`${each.namespace}/${each.name}`) ? findings.map(excused) : findings };
    }),
  };
}
