// The folders of which a set makes Applications, commit by commit, and the writes that this allows.
import { configMap, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";

interface Step {
  readonly name: string;
  /** The objects in each folder. */
  readonly folders: Readonly<Record<string, readonly string[]>>;
}

/** No object comes back once it has left, since Tercet cannot know of a commit that lands during its `DELETE`. */
export const SET_STEPS: readonly Step[] = [
  { name: "start", folders: { a: ["left"], b: ["ball", "right"] } },
  { name: "add", folders: { a: ["left"], b: ["ball", "right"], c: ["third", "spare", "last"] } },
  { name: "rename", folders: { a: ["left"], d: ["ball", "right"], c: ["third", "spare", "last"] } },
  { name: "rename back", folders: { a: ["left"], b: ["ball", "right"], c: ["third", "spare", "last"] } },
  { name: "split", folders: { a: ["left"], b: ["ball", "right"], c: ["third", "last"], e: ["spare"] } },
  { name: "drop", folders: { a: ["left"], b: ["ball", "right"], c: ["third", "last"] } },
  { name: "merge", folders: { a: ["left", "third"], b: ["ball", "right"] } },
];

/** The label tells whose manifest was written. Only `ball` has its kind. */
const manifestOf = (folder: string, name: string) =>
  (name === "ball" ? secret : configMap)(name, { key: "value" }, { labels: { from: folder } });

export function setRepository() {
  const repo = repository();
  const fileOf = (folder: string) => `apps/${folder}/all.yaml`;
  const revisions = SET_STEPS.map(({ name, folders }, index) => {
    const before = Object.keys(SET_STEPS[index - 1]?.folders ?? {}).map((folder) => [fileOf(folder), null]);
    const files = Object.entries(folders).map(([folder, names]) => [
      fileOf(folder),
      names.map((each) => manifestOf(folder, each)),
    ]);
    return repo.commit(Object.fromEntries([...before, ...files]), name);
  });
  return { dir: repo.dir, revisions };
}

/** The folder of an object, or of an Application, which has its folder's name. Nothing where the step lacks it. */
const folderOf = (step: Step | undefined, name: string) =>
  Object.entries(step?.folders ?? {}).find(([folder, names]) => folder === name || names.includes(name))?.[0];

export interface Period {
  /** What the server has carried out while the step's commit was the latest. */
  readonly writes: readonly string[];
  /** Whether all was as the commit has it before the next one landed. */
  readonly isSettled: boolean;
}

/** What is wrong with the writes to Applications and objects. Each may be due to any commit since the last settled one. */
export function wrongSetWrites(periods: readonly Period[]) {
  const counts = new Map<string, number>();
  return periods.flatMap(({ writes }, index) => {
    const settled = periods.slice(0, index).findLastIndex(({ isSettled }) => isSettled);
    return writes.flatMap((write) => {
      const [verb, name = ""] = write.split(" ");
      const count = (counts.get(write) ?? 0) + 1;
      counts.set(write, count);
      const problem = (what: string) => `${SET_STEPS[index].name}: ${what}: ${name}`;
      const changes = SET_STEPS.slice(0, index + 1).map((step, at) => ({
        from: folderOf(SET_STEPS[at - 1], name),
        to: folderOf(step, name),
      }));
      const arrivals = changes.filter(({ from, to }) => !from && to).length;
      if (arrivals === 0) return problem("in no commit");
      const hasJustLeft = changes.slice(settled + 1).some(({ from, to }) => from && !to);
      if (verb === "delete") return hasJustLeft ? [] : problem("deleted while declared");
      // Until that has settled, an application that is behind may write what nobody declares any more.
      if (hasJustLeft && !folderOf(SET_STEPS[index], name)) return [];
      if (verb === "create") return count > arrivals ? problem("created again") : [];
      const moves = changes.filter(({ from, to }) => from && to && from !== to).length;
      return count > moves ? problem("taken from an owner that declares it") : [];
    });
  });
}
