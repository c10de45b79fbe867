// Answers about many applications that change nothing: `doctor` examines an installation, `plan` previews a merge.
// Its clients refuse to write.
export { examine, reportOf } from "./doctor/doctor.ts";
export { concluded } from "./doctor/verdict.ts";
export { planMerge } from "./plan/plan.ts";
