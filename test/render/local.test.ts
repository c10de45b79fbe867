import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/repository.ts";
import { scratch } from "../support/scratch.ts";
import { localSnapshots } from "../../src/source/fetch/local.ts";

const sources = ["shop", "values"].map((name) => ({ repoURL: `https://git.example.com/${name}.git`, path: "." }));
const replacedIn = async (folder) => (await localSnapshots(folder, sources)).map(Boolean);

function clone() {
  const repo = repository({ "a.yaml": "" });
  repo.git("remote", "add", "origin", "git@git.example.com:shop.git");
  return repo;
}

test("a linked working tree stands in for the repository of its clone", async () => {
  const linked = join(scratch(), "linked");
  clone().git("worktree", "add", linked);
  expect(await replacedIn(linked)).toEqual([true, false]);
});

test("a clone does not stand in for its submodule's repository", async () => {
  const repo = clone();
  repo.git("config", "submodule.values.url", sources[1].repoURL);
  expect(await replacedIn(repo.dir)).toEqual([true, false]);
});
