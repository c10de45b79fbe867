// What two applications declare, commit by commit, and the writes that this allows.
import { configMap, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";

export const SIDES = ["a", "b"] as const;
export type Side = (typeof SIDES)[number];

export interface Step extends Record<Side, string[]> {
  readonly name: string;
  /** The next commit lands while this object is written, and so before the same sync gets to its prunes. */
  readonly revertedAt?: string;
  /** The Application that is deleted once the commit has landed. Its folder stays. */
  readonly deletes?: Side;
}

/** Several commits leave one side's folder as it is, or as it was earlier, so that only the other's tells it to act. */
export const STEPS: readonly Step[] = [
  { name: "start", a: ["ball", "left", "spare"], b: ["right"] },
  { name: "move", a: ["left", "spare"], b: ["ball", "right"] },
  { name: "share", a: ["ball", "left", "spare", "twin"], b: ["ball", "right", "twin"] },
  { name: "move back", a: ["ball", "left", "spare", "twin"], b: ["right", "twin"] },
  { name: "swap", a: ["ball", "right", "spare", "twin"], b: ["left"] },
  { name: "swap back", a: ["ball", "left", "spare", "twin"], b: ["right"] },
  { name: "slip", a: ["ball", "left", "new", "twin"], b: ["right"], revertedAt: "new" },
  { name: "revert", a: ["ball", "left", "new", "spare", "twin"], b: ["right"] },
  { name: "leave", a: ["left", "new", "spare"], b: ["right", "twin"] },
  { name: "retire", a: ["left", "new", "spare"], b: ["left", "right"], deletes: "a" },
];

/** The label tells whose manifest was written. Only `ball` has its kind, which thus enters and leaves the inventories. */
const manifestOf = (side: Side, name: string) =>
  (name === "ball" ? secret : configMap)(name, { key: "value" }, { labels: { from: side } });

export function sharingRepository() {
  const repo = repository();
  const filesOf = (step: Step) =>
    Object.fromEntries(SIDES.map((side) => [`${side}/all.yaml`, step[side].map((name) => manifestOf(side, name))]));
  return { dir: repo.dir, revisions: STEPS.map((step) => repo.commit(filesOf(step), step.name)) };
}

export const declarersOf = (step: Step | undefined, name: string) =>
  SIDES.filter((side) => step?.[side].includes(name) && step.deletes !== side);

/** How often an object may have changed hands up to a step: once for each application that has let go of it. */
const handoversOf = (name: string, last: number) =>
  STEPS.slice(1, last + 1).filter((step, before) => {
    const declarers = declarersOf(step, name);
    return declarers.length > 0 && declarersOf(STEPS[before], name).some((side) => !declarers.includes(side));
  }).length;

/**
 * What is wrong with the writes that the server has carried out during each step. A write may be due to an earlier
 * commit, since an application may be behind. That one may also write what nobody declares any more.
 */
export function wrongSharedWrites(writesByStep: readonly (readonly string[])[]) {
  const counts = new Map<string, number>();
  return writesByStep.flatMap((writes, index) =>
    writes.flatMap((write) => {
      const [verb, name = ""] = write.split(" ");
      const count = (counts.get(write) ?? 0) + 1;
      counts.set(write, count);
      const problem = (what: string) => `${STEPS[index].name}: ${what}: ${name}`;
      if (!STEPS.some((step) => declarersOf(step, name).length > 0)) return problem("in no commit");
      if (declarersOf(STEPS[STEPS[index].revertedAt ? index + 1 : index], name).length === 0) return [];
      if (verb === "delete") return problem("deleted while it is declared");
      if (verb === "create") return count > 1 ? problem("created again") : [];
      return count > handoversOf(name, index) ? problem("taken from an owner that declares it") : [];
    }),
  );
}
