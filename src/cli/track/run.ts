import { describeKey, TercetError } from "../../model/index.ts";
import { type Adoption, attachMarks, findAdoptions } from "../../service/index.ts";
import { noteUnusedServer, withSession } from "../connect.ts";
import type { ClusterFlags } from "../flags/shared.ts";
import type { TargetFlags } from "../flags/target.ts";
import { printedAsData } from "../output/data.ts";
import { note, warn } from "../output/terminal.ts";

export interface TrackFlags extends ClusterFlags, Pick<TargetFlags, "file" | "appNamespace"> {
  readonly objectNamespace?: string;
  readonly attach?: boolean;
  readonly takeOver?: boolean;
  readonly allowPrune?: boolean;
  readonly output: "text" | "json";
}

function refusalsOf({ key, owner, prunedAutomatically }: Adoption, flags: TrackFlags): string[] {
  const name = describeKey(key);
  const owned = `${name} belongs to ${owner}. Remove it from there first, or take it with --take-over.`;
  const pruned = `${name} was not found in Git, and automated sync would delete it. Commit its manifest first, or add --allow-prune.`;
  return [...(owner && !flags.takeOver ? [owned] : []), ...(prunedAutomatically && !flags.allowPrune ? [pruned] : [])];
}

function marksOf({ annotations, labels }: Adoption): string {
  const listed = (noun: string, marks: Adoption["labels"]): string[] =>
    Object.entries(marks).map(([name, value]) => `the ${noun} ${name}=${value}`);
  return [...listed("annotation", annotations), ...listed("label", labels)].join(" and ");
}

export async function track(names: readonly string[], flags: TrackFlags): Promise<void> {
  const [name, objects] = flags.file === undefined ? [names[0], names.slice(1)] : [undefined, names];
  if (objects.length === 0) {
    throw new TercetError("Give an Application's name or -f FILE, and an object such as deployment/web.");
  }
  noteUnusedServer(flags);
  await withSession(name, flags, async (session) => {
    const inspection = session.inspection();
    const adoptions = await findAdoptions(inspection, objects, flags.objectNamespace);
    const refusals = flags.attach ? adoptions.flatMap((adoption) => refusalsOf(adoption, flags)) : [];
    if (refusals.length > 0) throw new TercetError([...refusals, "Nothing was changed."].join("\n"));
    for (const adoption of adoptions) {
      const { key, owner, attached, warnings } = adoption;
      if (owner && !flags.attach) warn(`${describeKey(key)} belongs to ${owner}.`);
      if (owner && flags.attach) warn(`${owner} takes ${describeKey(key)} back with its next sync, if its Git has it.`);
      for (const warning of warnings) warn(warning);
      if (flags.attach && !attached) await attachMarks(inspection, adoption);
      const verb = attached ? "already has" : flags.attach ? "now has" : "is adopted by --attach, which writes";
      note(`${describeKey(key)} ${verb} ${marksOf(adoption)}.`);
    }
    const shown = adoptions.map(({ key, id, annotations, labels, attached, inGit }) => ({
      ...key,
      id,
      annotations,
      labels,
      attached: attached || Boolean(flags.attach),
      inGit,
    }));
    if (!printedAsData(shown, flags.output)) process.stdout.write(shown.map(({ id }) => `${id}\n`).join(""));
  });
}
