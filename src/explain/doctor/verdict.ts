import type { DoctorReport, Finding, Severity } from "../../api/index.ts";
import { counted } from "../../views/index.ts";

const ORDER: readonly Severity[] = ["blocker", "unchecked", "problem", "note"];

export const gravestFirst = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity));

type Examined = Pick<DoctorReport, "namespace" | "complete" | "installation" | "applications">;

/** `2 of 40 applications and the installation`. */
function whereOf({ installation, applications }: Examined, severity: Severity): string {
  const has = (finding: Finding): boolean => finding.severity === severity;
  const affected = applications.filter(({ findings }) => findings.some(has)).length;
  return [
    affected > 0 &&
      `${affected < applications.length ? `${affected} of ` : ""}${counted(applications.length, "application")}`,
    installation.some(has) && "the installation",
  ]
    .filter(Boolean)
    .join(" and ");
}

function summaryOf(examined: Examined, verdict: DoctorReport["verdict"]): string {
  const { complete, applications } = examined;
  const [blocked, unchecked, troubled] = ORDER.map((severity) => whereOf(examined, severity));
  const all = counted(applications.length, "application");
  const lead = {
    Unsafe: `Not safe to move yet: there are blockers in ${blocked}.${unchecked && ` Also, ${unchecked} could not be fully checked.`}`,
    Unknown: `Not known whether it is safe to move: ${unchecked} could not be fully checked.`,
    Safe: `Safe to move: nothing blocks ${complete ? `the installation or its ${all}` : `the ${all} checked`}.${troubled && ` There are problems in ${troubled}, which need not be mended first.`}`,
  }[verdict];
  return `${lead}${complete ? "" : " The rest of the installation was not checked."}`;
}

export function concluded(examined: Examined): DoctorReport {
  const all = [...examined.installation, ...examined.applications.flatMap(({ findings }) => findings)];
  const count = (severity: Severity): number => all.filter((finding) => finding.severity === severity).length;
  const counts = Object.fromEntries(ORDER.map((severity) => [severity, count(severity)])) as DoctorReport["counts"];
  const verdict = counts.blocker > 0 ? "Unsafe" : counts.unchecked > 0 ? "Unknown" : "Safe";
  return { verdict, summary: summaryOf(examined, verdict), counts, ...examined };
}
