import { type ApplicationSet, generatorsIn, type Settings, setting } from "../../model/index.ts";

const HOSTS_MS = 30 * 60_000;

/** How often a set's generators ask Git, and how often all else. Nothing means never. */
export function periodsOf(
  set: ApplicationSet,
  { data }: Settings,
  intervalMs: number,
): Record<"git" | "outside", number | undefined> {
  const usualMs = setting(data, "applicationsetcontroller.requeue.after") * 1000 || intervalMs;
  const least = (
    kinds: Partial<Record<"git" | "clusterDecisionResource" | "pullRequest" | "scmProvider" | "plugin", number>>,
  ) => {
    const periods = generatorsIn(set).flatMap((entry) =>
      Object.entries(kinds).flatMap(([kind, byDefault]) => {
        const generator = entry[kind as keyof typeof kinds];
        if (!generator) return [];
        const seconds = generator.requeueAfterSeconds;
        return typeof seconds !== "number" ? byDefault : seconds > 0 ? seconds * 1000 : [];
      }),
    );
    return periods.length > 0 ? Math.min(...periods) : undefined;
  };
  return {
    git: least({ git: usualMs }),
    outside: least({
      clusterDecisionResource: usualMs,
      pullRequest: HOSTS_MS,
      scmProvider: HOSTS_MS,
      plugin: HOSTS_MS,
    }),
  };
}
