import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tercet } from "../support/cli.ts";
import { configMap } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { writeFiles } from "../support/scratch.ts";

const repo = repository({ "regions/north/a.yaml": configMap("a"), "regions/south/a.yaml": configMap("a") });
const example = readFileSync("examples/application-set.yaml", "utf8").replace("file:///path/to/repository", repo.url);
const run = (args: string, input = example) => tercet([...args.split(" "), "-f", "-"], { input });

describe.concurrent("without a cluster", () => {
  test("generate reads the repository, or with --local the working tree", async () => {
    writeFiles(repo.dir, { "regions/west/a.yaml": configMap("a") });
    const [pushed, local] = await Promise.all([
      run("appset generate"),
      run(`appset generate -o name --local ${repo.dir}`),
    ]);
    expect(pushed.stdout).toMatch(/^shop-south +default .* regions\/south\n$/m);
    expect(pushed.stdout).not.toContain("west");
    expect([local.code, local.stdout]).toEqual([0, "shop-north\nshop-south\nshop-west\n"]);
  });

  test("generate fails on a name that repeats", async () => {
    const { code, stderr } = await run("appset generate", example.replace("shop-{{ .path.basename }}", "shop"));
    expect([code, stderr]).toEqual([1, expect.stringContaining("generated 2 times")]);
  });

  test("validate counts both kinds of a file, and gives the line of a set's fault", async () => {
    const application = readFileSync(join("examples", "application.yaml"), "utf8");
    const mixed = (set: string) => run("validate", `${set}---\n${application}`);
    expect((await mixed(example)).stdout).toBe("standard input: 1 valid Application, 1 valid ApplicationSet\n");
    const { code, stdout } = await mixed(example.replace("- git:", "- gti:"));
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^standard input:12: error: .*Did you mean "git"\?/)]);
  });

  test("rbac covers what a set generates", async () => {
    const { stdout } = await run("rbac --service-account argocd/deployer");
    for (const region of ["north", "south"]) expect(stdout).toContain(`namespace: shop-${region}`);
  });
});
