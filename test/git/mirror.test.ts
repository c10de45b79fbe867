import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { repository } from "../support/repository.ts";
import { scratch, scratchFile } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { gitStore, listen, readAt, resolveNow } from "./support.ts";

const mirrorIn = (directory) => join(directory, readdirSync(directory)[0]);

describe("revisions", () => {
  const repo = repository({ file: "first" });
  const first = repo.head();
  repo.git("tag", "-a", "-m", "Release", "v1.0.0");
  repo.git("tag", "both");
  repo.git("tag", "shop/v3.0.0");
  const middle = repo.commit({ file: "middle" });
  const second = repo.commit({ file: "second" }, "Subject\n\nBody");
  for (const tag of ["v1.10.0", "v2.0.0-rc.1"]) repo.git("tag", tag);
  for (const branch of ["both", "fix/données", "9.x"]) repo.git("branch", branch);
  const pull = repo.git("commit-tree", "-m", "Pull", `${first}^{tree}`);
  repo.git("update-ref", "refs/pull/1/head", pull);
  const git = gitStore().open(repo.url);

  test.each([
    ["", second],
    ["main", second],
    ["fix/données", second],
    ["v1.0.0", first],
    ["both", second],
    ["refs/tags/both", first],
    ["refs/pull/1/head", pull],
    ["1.*", second],
    ["~1.0", first],
    ["9.x", second],
    [middle.slice(0, 8), middle],
    [first.toUpperCase(), first],
  ])("resolves revision %#", async (revision, sha) => {
    expect(await resolveNow(git, revision)).toBe(sha);
    expect(await (await git.tree(sha)).entry("file")).toMatchObject({ type: "file" });
  });

  test("a tag prefix narrows a range", async () => {
    expect(await resolveNow(git, "*", "shop/")).toBe(first);
    expect(await resolveNow(git, "v3.0.0", "shop/")).toBe(first);
    expect(await resolveNow(git, "main", "shop/")).toBe(await resolveNow(git, "main"));
    await expect(resolveNow(git, "v3.0.0", "other/")).rejects.toThrow('no branch, tag or commit "other/v3.0.0"');
  });

  test.each([
    ["mainn", 'Did you mean "main"?'],
    [">=5", "The highest is v2.0.0-rc.1."],
    ["abcdef12", 'no branch, tag or commit "abcdef12"'],
    ["--upload-pack=x", "Its branches are: 9.x, both"],
    ["a".repeat(40), `there is no commit ${"a".repeat(40)}`],
  ])("explains why %s is not found", async (revision, message) => {
    await expect(readAt(git, "file", revision)).rejects.toThrow(message);
  });

  test("fetches an older commit from a server that gives out only tips", async () => {
    vi.stubEnv("GIT_CONFIG_GLOBAL", scratchFile("gitconfig", "[protocol]\nversion = 0\n"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { open, requests } = gitStore({ ambientCredentials: true });
    expect(await readAt(open(repo.url), "file", middle)).toBe("middle");
    expect(requests.map(({ failed }) => failed)).toEqual([true, false]);
  });

  test("describes a commit", async () => {
    expect(await git.commit(second)).toEqual({
      author: "Test <test@example.invalid>",
      date: expect.stringMatching(/^\d{4}-.*Z$/),
      message: "Subject\n\nBody",
      tags: ["v1.10.0", "v2.0.0-rc.1"],
    });
  });

  test("says when a repository is empty, missing or not allowed", async () => {
    await expect(resolveNow(gitStore().open(repository().url))).rejects.toThrow("the repository is empty");
    await expect(resolveNow(gitStore().open(scratch()))).rejects.toThrow("there is no Git repository there");
    expect(() => gitStore({ allowLocalRepos: false }).open(repo.url)).toThrow("--allow-local-repos");
  });
});

describe("trees", () => {
  test("lists and reads any name, symlinks and binary files", async () => {
    const binary = randomBytes(3000);
    const repo = repository({ "a b/é\tü.yaml": "accents", "a b/empty": "", binary });
    symlinkSync("a b/empty", join(repo.dir, "link"));
    const git = gitStore().open(repo.url);
    const tree = await git.tree(repo.commit({}));
    expect((await tree.list("")).map(({ name, type }) => `${name}:${type}`)).toEqual([
      "a b:directory",
      "binary:file",
      "link:symlink",
    ]);
    expect(await tree.read(["link", "a b/empty", "binary", "a b/é\tü.yaml"])).toEqual(
      ["a b/empty", "", binary, "accents"].map((content) => Buffer.from(content)),
    );
    expect(await tree.entry("binary/inside")).toBeUndefined();

    const next = await git.tree(repo.commit({ binary: "changed" }));
    expect(await next.entry("a b")).toEqual(await tree.entry("a b"));
    expect(await next.entry("")).not.toEqual(await tree.entry(""));
  });

  test("refuses a commit whose paths would leave a checkout", async () => {
    const repo = repository({ file: "x" });
    const input = `100644 blob ${repo.git("rev-parse", "HEAD:file")}\t..\n`;
    const tree = execFileSync("git", ["mktree"], { cwd: repo.dir, input, encoding: "utf8" }).trim();
    const sha = repo.git("commit-tree", "-m", "Unsafe", tree);
    await expect(gitStore().open(repo.url).tree(sha)).rejects.toThrow('unsafe or repeated path ".."');
  });

  test("names the limit that a file or a repository is over", async () => {
    const { url } = repository(Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`f${n}`, randomBytes(200)])));
    await expect(readAt(gitStore().open(url, { limits: { fileBytes: 100 } }), "f1")).rejects.toThrow(
      "tercet.limits.fileBytes",
    );
    const store = gitStore();
    await expect(readAt(store.open(url, { limits: { gitCacheBytes: 1000 } }), "f1")).rejects.toThrow(
      "tercet.limits.gitCacheBytes",
    );
  });

  test("enters nested submodules, and fetches none that is not entered", async () => {
    const mount = (parent, path, url, sha) => {
      parent.git("config", "-f", ".gitmodules", `submodule.${path}.path`, path);
      parent.git("config", "-f", ".gitmodules", `submodule.${path}.url`, url);
      parent.git("update-index", "--add", "--cacheinfo", `160000,${sha},${path}`);
      mkdirSync(join(parent.dir, path), { recursive: true });
      return parent.commit({});
    };
    const [top, middle, inner] = [
      repository({ own: "top" }),
      repository({ own: "middle" }),
      repository({ own: "inner" }),
    ];
    mount(middle, "inner", `../${inner.dir.split("/").at(-1)}`, inner.head());
    mount(top, "vendor/the middle", middle.url, middle.head());
    const tree = await gitStore()
      .open(top.url)
      .tree(mount(top, "gone", "../gone", inner.head()));

    const contents = await tree.read(["vendor/the middle/inner/own", "own", "vendor/the middle/own"]);
    expect(contents.map(String)).toEqual(["inner", "top", "middle"]);
    expect(await tree.entry("gone")).toMatchObject({ type: "directory", id: inner.head() });
    await expect(tree.list("gone")).rejects.toThrow(/^Submodule gone: .*no Git repository/);
  });
});

describe("the mirror", () => {
  test("serves 1,000 applications with one ls-remote and one fetch", async () => {
    const names = Array.from({ length: 1000 }, (_, n) => `app-${n}.yaml`);
    const repo = repository(Object.fromEntries(names.map((name) => [name, name])));
    const { open, requests } = gitStore();
    const notBefore = Date.now();
    const read = async (name) => {
      const git = open(repo.url);
      return String(await (await git.tree(await git.resolve("main", { notBefore }))).read([name]));
    };
    expect(await Promise.all(names.map(read))).toEqual(names);
    expect(requests.map(({ type }) => type)).toEqual(["ls-remote", "fetch"]);
  });

  test("gives a known commit to a new process while the remote is gone", async () => {
    const repo = repository({ file: "kept" });
    const [sha, { open, directory }] = [repo.head(), gitStore()];
    await readAt(open(repo.url), "file");
    rmSync(repo.dir, { recursive: true });
    expect(await readAt(gitStore({ directory }).open(repo.url), "file", sha)).toBe("kept");
  });

  test("follows a force push, while several stores share the cache", async () => {
    const repo = repository({ file: "old" });
    const directory = scratch();
    const stores = [1, 2, 3, 4].map(() => gitStore({ directory }).open(repo.url));
    const readAll = async () => new Set(await Promise.all(stores.map((git) => readAt(git, "file"))));
    expect(await readAll()).toEqual(new Set(["old"]));
    const rewritten = repo.git("commit-tree", "-m", "Rewritten", `${repo.commit({ file: "new" })}^{tree}`);
    repo.git("update-ref", "refs/heads/main", rewritten);
    expect(await readAll()).toEqual(new Set(["new"]));
  });

  const overwrite = (path, text) => {
    rmSync(path, { force: true });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  };
  const objectPath = (mirror, id) => join(mirror, "objects", id.slice(0, 2), id.slice(2));
  test.each<[string, (mirror: string, repo: ReturnType<typeof repository>) => void]>([
    ["its removal", (mirror) => rmSync(mirror, { recursive: true })],
    ["a lost HEAD", (mirror) => rmSync(join(mirror, "HEAD"))],
    ["a broken configuration", (mirror) => overwrite(join(mirror, "config"), "[[[")],
    ["a broken reference", (mirror) => overwrite(join(mirror, "refs/mirror/commits/zz"), `${"b".repeat(40)}\n`)],
    ["a lost file", (mirror, repo) => rmSync(objectPath(mirror, repo.git("rev-parse", "HEAD:file")))],
    ["a corrupt file", (mirror, repo) => overwrite(objectPath(mirror, repo.git("rev-parse", "HEAD:file")), "junk")],
    ["an emptied commit", (mirror, repo) => overwrite(objectPath(mirror, repo.head()), "")],
  ])("survives %s", async (_, damage) => {
    const repo = repository({ file: "content" });
    const { open, directory } = gitStore();
    await readAt(open(repo.url), "file");
    damage(mirrorIn(directory), repo);
    expect(await readAt(open(repo.url), "file")).toBe("content");
    repo.commit({ other: "later" });
    expect(await readAt(open(repo.url), "other")).toBe("later");
  });

  test("survives the lock of a killed fetch, and removes it", async () => {
    const repo = repository({ file: "first" });
    const { open, directory } = gitStore();
    await readAt(open(repo.url), "file");
    const lock = join(mirrorIn(directory), `refs/mirror/commits/${repo.commit({ file: "second" }).slice(0, 2)}.lock`);
    overwrite(lock, "");
    utimesSync(lock, 0, 0);
    expect(await readAt(open(repo.url), "file")).toBe("second");
    expect(existsSync(lock)).toBe(false);
  });

  test("evicts the least recently used mirror", async () => {
    const first = gitStore();
    await readAt(first.open(repository({ file: randomBytes(400_000) }).url), "file");
    await first.close();
    const old = mirrorIn(first.directory);
    utimesSync(old, 0, 0);
    const git = gitStore({ directory: first.directory }).open(repository({ file: "new" }).url, {
      limits: { gitCacheBytes: 200_000 },
    });
    expect(await readAt(git, "file")).toBe("new");
    await until("the old mirror is gone", () => !existsSync(old));
  });
});

describe("a hanging server", () => {
  test("delays no other repository, and is let go on close", async () => {
    const port = await listen(createServer());
    const { open, close, requests } = gitStore();
    const limits = { gitRefsSeconds: 600 };
    const hanging = Promise.allSettled(
      Array.from({ length: 20 }, (_, n) => resolveNow(open(`http://127.0.0.1:${port}/${n}`, { limits }))),
    );
    expect(await readAt(open(repository({ file: "fine" }).url), "file")).toBe("fine");
    expect(requests.filter(({ failed }) => failed)).toEqual([]);
    await close();
    expect(new Set((await hanging).map(({ status }) => status))).toEqual(new Set(["rejected"]));
  });

  test("fails at the limit, once for all who waited", async () => {
    const { open, requests } = gitStore();
    const git = open(`http://127.0.0.1:${await listen(createServer())}/repo`, { limits: { gitRefsSeconds: 0.3 } });
    const notBefore = Date.now();
    for (const revision of ["main", "other"])
      await expect(git.resolve(revision, { notBefore })).rejects.toThrow("tercet.limits.gitRefsSeconds");
    expect(requests).toHaveLength(1);
  });
});
