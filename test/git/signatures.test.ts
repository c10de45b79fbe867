import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { readSettings } from "../../src/model/index.ts";
import { ensurePrograms } from "../../src/platform/index.ts";
import { Sources } from "../../src/source/index.ts";
import { renderer } from "../render/support.ts";
import { configMap } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { scratch, scratchFile } from "../support/scratch.ts";
import { ensureSsh, sshKey } from "../support/ssh.ts";
import { signing } from "./signing.ts";

await ensureSsh();
await ensurePrograms(["kustomize"]);
const sign = await signing();
const [ada, bob] = [sign.newKey("ada"), sign.newKey("bob")];
const sources = new Sources({ allowLocalRepos: true, ambientCredentials: false, cacheDirectory: scratch() });
afterAll(() => sources.close());
afterEach(() => vi.unstubAllEnvs());

/** "accepted", or why not. */
function judge(
  { url },
  {
    mode = "head",
    keys = [ada.id],
    ring = [ada.publicKey, bob.publicKey],
    signers = "",
    target = "main",
    at = "",
  } = {},
) {
  const lookup = {
    project: "team",
    settings: readSettings({ "tercet.ssh.allowedSigners": signers }),
    repositories: { secrets: [], gpgKeys: Object.fromEntries(ring.entries()) },
    notBefore: Date.now() + 1,
    signaturePolicy: () => ({ project: "team", mode, keys }),
  };
  return sources.resolve(lookup, { repoURL: url, targetRevision: target }, at || target).then(
    () => "accepted",
    (error) => error.message,
  );
}

function signedBy(key) {
  const repo = repository();
  sign.commit(repo, key, { file: "content" });
  return repo;
}

/** Replaces the head with a commit of changed text, as someone who can push could. */
function forge(repo, change: (text: string) => string) {
  const file = scratchFile("commit", change(`${repo.git("cat-file", "commit", "HEAD")}\n`));
  repo.git("update-ref", "refs/heads/main", repo.git("hash-object", "-w", "--literally", "-t", "commit", file));
}

describe("with GPG", () => {
  test("the key must be in the ring and in the project, and no verdict outlasts a change of either", async () => {
    const repo = signedBy(ada);
    expect(await judge(repo)).toBe("accepted");
    expect(await judge(repo, { keys: [ada.fingerprint.toLowerCase()] })).toBe("accepted");
    expect(await judge(repo, { keys: [bob.id, ada.id.slice(-8), ""] })).toContain(
      `The commit ${repo.head()} by Test <test@example.invalid> is signed by ${ada.owner} with the key ${ada.id}, which the project "team" does not list.`,
    );
    expect(await judge(repo, { ring: [bob.publicKey] })).toMatch(new RegExp(`${ada.id}.* argocd-gpg-keys-cm`));
    expect(await judge(repo, { ring: [] })).toContain("argocd-gpg-keys-cm");
    repo.commit({});
    expect(await judge(repo)).toContain(`${repo.head()} by Test <test@example.invalid> is not signed.`);
  });

  test("a key counts however it was pasted, and beside an entry that is no key", async () => {
    const pasted = `\uFEFF${ada.publicKey.replaceAll("\n", "\r\n  ")}`;
    expect(await judge(signedBy(ada), { ring: ["no key", pasted] })).toBe("accepted");
  });

  test("a signature does not move to another commit", async () => {
    const repo = signedBy(ada);
    forge(repo, (text) => text.replace("Change the", "Spoil the"));
    expect(await judge(repo)).toContain("does not verify");
  });

  test("a subkey is listed by its own id or by its primary key's", async () => {
    const eve = sign.newKey("eve");
    const subkey = /KEY_CREATED S (\w+)/.exec(
      sign.gpg("--status-fd=1", "--quick-add-key", eve.fingerprint, "ed25519", "sign"),
    )[1];
    const [repo, ring] = [signedBy({ id: `${subkey}!` }), [sign.gpg("--armor", "--export", eve.id)]];
    expect(await judge(repo, { ring, keys: [eve.id] })).toBe("accepted");
    expect(await judge(repo, { ring, keys: [subkey.slice(-16)] })).toBe("accepted");
  });

  test("a revoked key and an expired one are refused", async () => {
    const old = sign.newKey("old", { flags: ["--faked-system-time=20200101T000000"] });
    const [repo, keys] = [signedBy(old), [old.id]];
    expect(await judge(repo, { keys, ring: [old.publicKey] })).toBe("accepted");
    const revocation = readFileSync(join(sign.dir, `openpgp-revocs.d/${old.fingerprint}.rev`), "utf8");
    const ring = [old.publicKey, revocation.slice(revocation.indexOf(":-----BEGIN") + 1)];
    expect(await judge(repo, { keys, ring })).toContain("is revoked");
    sign.gpg("--faked-system-time=20200102T000000", "--quick-set-expire", old.fingerprint, "1d");
    expect(await judge(repo, { keys, ring: [sign.gpg("--armor", "--export", old.id)] })).toContain("has expired");
  });
});

describe("in strict mode", () => {
  const strict = { mode: "strict" };
  const SEAL = "Vouch\n\nArgocd-gpg-seal: reviewed";

  test("the history counts up to a seal, which only a listed key can set", async () => {
    const repo = repository({ file: "unsigned" });
    const first = repo.head();
    sign.commit(repo, ada);
    expect(await judge(repo)).toBe("accepted");
    expect(await judge(repo, strict)).toContain(`The commit ${first}`);
    repo.commit({}, SEAL);
    sign.commit(repo, bob, {}, SEAL);
    sign.commit(repo, ada);
    expect(await judge(repo, strict)).toMatch(/signed by bob.*Other commits/);
    sign.commit(repo, ada, {}, SEAL);
    sign.commit(repo, ada);
    expect(await judge(repo, strict)).toBe("accepted");
  });

  test("a seal does not cover a branch that is merged after it", async () => {
    const repo = repository({ file: "unsigned" });
    repo.git("checkout", "--quiet", "-b", "side");
    const stray = repo.commit({ other: "unsigned" });
    repo.git("checkout", "--quiet", "main");
    sign.commit(repo, ada, {}, SEAL);
    sign.signedGit(repo, ada, "merge", "--gpg-sign", "-m", "Merge", "side");
    expect(await judge(repo, strict)).toContain(`The commit ${stray}`);
  });

  test("a signature that is moved up does not hide the parents", async () => {
    const repo = repository({ file: "unsigned" });
    sign.commit(repo, ada);
    forge(repo, (text) => text.replace(/^(parent .*?\n)(gpgsig .*?END PGP SIGNATURE-----\n)/ms, "$2$1"));
    expect(await judge(repo, strict)).not.toBe("accepted");
  });
});

describe("an annotated tag", () => {
  test("stands for its commit in head mode, also once a sync has pinned that", async () => {
    const repo = repository({ file: "unsigned" });
    const at = repo.head();
    sign.tag(repo, ada, "v1.0.0");
    for (const target of ["v1.0.0", "refs/tags/v1.0.0", "1.*"]) {
      expect(await judge(repo, { target })).toBe("accepted");
      expect(await judge(repo, { target, at })).toBe("accepted");
    }
    for (const other of [
      { target: "main" },
      { target: at },
      { target: "main", at },
      { target: "v1.0.0", mode: "strict" },
    ])
      expect(await judge(repo, other)).toContain("is not signed");
    const later = repo.commit({});
    sign.tag(repo, bob, "v1.1.0");
    expect(await judge(repo, { target: "1.*" })).toMatch(/The tag v1.1.0 .* signed by bob/);
    expect(await judge(repo, { target: "1.*", at })).toBe("accepted");
    expect(await judge(repo, { target: "v1.0.0", at: later })).toContain("is not signed");
  });

  test("must be signed itself, and a plain tag leaves it to the commit", async () => {
    const repo = signedBy(ada);
    repo.git("tag", "-m", "Release", "annotated");
    repo.git("tag", "plain");
    for (const mode of ["head", "strict"]) {
      expect(await judge(repo, { mode, target: "annotated" })).toMatch(/The tag annotated .* is not signed/);
      expect(await judge(repo, { mode, target: "plain" })).toBe("accepted");
    }
  });
});

test("a remote base must be signed or pinned, and a submodule is pinned by its parent's commit", async () => {
  const base = repository({ "kustomization.yaml": { resources: ["a.yaml"] }, "a.yaml": configMap("base") });
  const using = (ref: string) => ({ resources: [`${base.url}?ref=${ref}`] });
  const repo = repository({
    "branch/kustomization.yaml": using("main"),
    "pinned/kustomization.yaml": using(base.head()),
    ".gitmodules": `[submodule "sub"]\npath = sub\nurl = ${base.url}\n`,
  });
  repo.git("update-index", "--add", "--cacheinfo", `160000,${base.head()},sub`);
  sign.signedGit(repo, ada, "commit", "--gpg-sign", "-m", "Add a submodule");
  const { render, failure } = renderer();
  const at = (path: string) => ({ repoURL: repo.url, path });
  const trusting = (...keys) => ({
    repositories: { secrets: [], gpgKeys: { ada: ada.publicKey, bob: bob.publicKey } },
    signaturePolicy: () => ({ project: "team", mode: "head", keys: keys.map(({ id }) => id) }),
  });
  // As a plan does, which leaves an unverified render in the cache.
  await render(at("branch"));
  expect(await failure(at("branch"), trusting(ada))).toMatch(
    new RegExp(`remote base .* not signed.*ref=${base.head()}`),
  );
  sign.commit(base, bob, { "a.yaml": configMap("moved") });
  expect((await render(at("branch"), trusting(ada, bob))).names).toEqual(["moved"]);
  expect(await failure(at("branch"), trusting(ada))).toContain("signed by bob");
  for (const path of ["pinned", "sub"]) expect((await render(at(path), trusting(ada))).names).toEqual(["base"]);
});

describe("with SSH", () => {
  const [key, other] = [sshKey(), sshKey()];
  const signers = `bob@example.invalid ${other.publicKey}\r\nada@example.invalid ${key.publicKey}\r\n`;
  const keys = ["ada@example.invalid"];

  test("the key must be in the list, and the project must name its principal or fingerprint", async () => {
    const repo = signedBy(key);
    expect(await judge(repo, { signers, keys })).toBe("accepted");
    const refusal = await judge(repo, { signers, keys: ["bob@example.invalid", ada.id] });
    expect(refusal).toContain("signed by ada@example.invalid");
    expect(await judge(repo, { signers, keys: [/SHA256:[^,]+/.exec(refusal)[0]] })).toBe("accepted");
    for (const options of ["", 'namespaces="file"', 'valid-before="20200101"']) {
      const list = options && `ada@example.invalid ${options} ${key.publicKey}`;
      expect(await judge(repo, { signers: list, keys })).toContain("tercet.ssh.allowedSigners");
    }
    sign.tag(repo, other, "v1");
    expect(await judge(repo, { signers, keys: ["bob@example.invalid"], target: "v1" })).toBe("accepted");
    forge(repo, (text) => text.replace("Change the", "Spoil the"));
    expect(await judge(repo, { signers, keys })).toContain("does not verify");
  });
});

test("a missing gpg is named, with the fix", async () => {
  vi.stubEnv("PATH", scratch());
  vi.stubEnv("XDG_CACHE_HOME", scratch());
  const { readGpgKeys } = await import("../../src/source/signatures/gpg.ts");
  await expect(readGpgKeys([ada.publicKey])).rejects.toThrow(/gpg program is not on PATH.*apt install gnupg/);
});
