import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { checkApplicationFile, checkApplicationSet, shortRevisions, TercetError } from "../model/index.ts";
import type { Narrator } from "./narrator.ts";
import { SHOP, type Shop } from "./shop.ts";

const FILE = "application-set.yaml";

/** The scene in which a folder becomes an Application. */
export async function addRegions(shop: Shop, narrator: Narrator): Promise<void> {
  const { repository } = shop;
  await narrator.scene("One Application for each folder");
  await narrator.say(
    "The shop opens in two regions. An ApplicationSet makes an Application of each folder in regions/.",
  );
  const { sets, problems } = checkApplicationFile(
    await readFile(join(repository.dir, FILE)),
    FILE,
    checkApplicationSet,
  );
  if (!sets[0]) throw new TercetError(`examples/${FILE} is not valid: ${problems[0]?.message}`);
  await shop.createSet(sets[0]);
  const opened = await repository.head();
  for (const region of ["north", "south"]) await shop.neighbour(`${SHOP}-${region}`).untilGenerated(opened);
  await narrator.confirm(`${SHOP}-north and ${SHOP}-south are Synced and Healthy.`);

  await cp(join(repository.dir, "regions/north"), join(repository.dir, "regions/west"), { recursive: true });
  await repository.edit("regions/west/settings.yaml", /north/, "west");
  const revision = await shop.release("Open in the west");
  await shop.neighbour(`${SHOP}-west`).untilGenerated(revision);
  await narrator.confirm(
    `Committed ${shortRevisions([revision])}, with a third folder. The set has added ${SHOP}-west.`,
  );
}
