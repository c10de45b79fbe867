import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { masked } from "../../src/engine/index.ts";
import { DEFAULT_SETTINGS, secretValuesOf } from "../../src/model/index.ts";
import { writeArchive } from "../../src/source/archive.ts";
import { gpgHome } from "../support/gpg.ts";
import { configMap, secret } from "../support/manifests.ts";
import { scratch, yaml } from "../support/scratch.ts";
import { ageKey, DATA_ONLY, encrypt, keySecret, sops } from "../support/sops.ts";
import { chart, renderer, sourceRepository, template } from "./support.ts";

afterEach(() => void vi.unstubAllEnvs());

const key = ageKey();
const using = (...sopsKeys: object[]) => ({ repositories: { secrets: [], sopsKeys } });
const keyed = using(key.secret());
const db = (value = "marker-one", name = "db") => secret(name, { key: value });
const manifest = key.encrypt("a.yaml", db(), DATA_ONLY);
const values = key.encrypt("a.yaml", { password: "marker-two", colour_unencrypted: "mauve-ish" });
const operators = key.encrypt(
  "a.yaml",
  { apiVersion: "isindir.github.com/v1alpha3", kind: "SopsSecret", metadata: { name: "s" }, spec: { key: "x" } },
  "--encrypted-regex=^spec$",
);
const shown = (objects) => JSON.stringify(objects.map((object) => masked(object, DEFAULT_SETTINGS)));

test("a directory's manifests are decrypted, however they were encrypted and saved", async () => {
  const files = {
    "0/db.yaml": manifest,
    "1/db.json": key.encrypt("a.json", db()),
    "2/whole.yaml": key.encrypt("a.bin", yaml(db())),
    "3/wide.yaml": Buffer.from(`\uFEFF${manifest.replaceAll("\n", "\r\n")}---\r\n`, "utf16le"),
    "4/two.yaml": key.encrypt("a.yaml", `# why\n${yaml(db())}\n---\n${yaml(configMap("a"))}`),
    "5/joined.yaml": `${manifest}---\n${yaml(configMap("a"))}\n---\n${key.encrypt("a.yaml", db("other", "b"))}`,
    "6/list.yaml": key.encrypt("a.yaml", { apiVersion: "v1", kind: "List", items: [db()] }, DATA_ONLY),
  };
  const repo = sourceRepository({ ...files, "ok/s.yaml": operators, "ok/values.yaml": values });
  const { render } = renderer();
  const names: string[] = [];
  for (const at of Object.keys(files).keys()) {
    const found = await render(repo.at(`${at}`), keyed);
    expect(found.objects[0]).toEqual(db());
    names.push(found.names.join());
  }
  expect(names).toEqual(["db", "db", "db", "db", "db,a", "db,a,b", "db"]);
  // Neither needs a key.
  expect((await render(repo.at("ok"))).objects).toMatchObject([{ spec: { key: expect.stringMatching(/^ENC/) } }]);
});

test("a damaged file is not taken for a missing key, and fills no generator with ciphertext", async () => {
  const env = key.encrypt("a.env", "KEY=marker-three\n");
  const generating = (field: string, file: string) => ({ secretGenerator: [{ name: "s", [field]: [file] }] });
  const repo = sourceRepository({
    "spaces/kustomization.yaml": generating("envs", "a.env"),
    "spaces/a.env": ` \n${env}`,
    "cr/kustomization.yaml": generating("envs", "a.env"),
    "cr/a.env": env.replaceAll("\n", "\r"),
    "conflict/kustomization.yaml": generating("files", "a.yaml"),
    "conflict/a.yaml": `<<<<<<< HEAD\n${values}=======\n${values}>>>>>>> topic\n`,
  });
  const { render, failure } = renderer();
  expect(await failure(repo.at("spaces"), keyed)).toMatch(/^spaces\/a.env is not as sops writes it/);
  expect((await render(repo.at("cr"), keyed)).data).toEqual({ KEY: btoa("marker-three") });
  expect(await failure(repo.at("conflict"), keyed)).toMatch(/^conflict\/a.yaml.* would be applied as ciphertext/);
});

test("a missing key, a wrong MAC and lost metadata are errors that name the file and the fix", async () => {
  const repo = sourceRepository({
    "a/db.yaml": manifest,
    "b/db.yaml": manifest.replace("name: db", "name: other"),
    "c/db.yaml": manifest.slice(0, manifest.indexOf("sops:")),
  });
  const { failure } = renderer();
  const wrong = using(ageKey().secret({ "public.asc": "nothing" }));
  expect(await failure(repo.at("a"), wrong)).toMatch(
    new RegExp(`^a/db.yaml is encrypted with SOPS for ${key.recipient}.*secret-type: sops.*sops/public.asc`),
  );
  expect(await failure(repo.at("b"), keyed)).toMatch(/^b\/db.yaml does not match its SOPS MAC/);
  expect(await failure(repo.at("c"), keyed)).toMatch(/^c\/db.yaml.* would be applied as ciphertext/);
  const upload = await writeArchive([{ path: "a/db.yaml", content: Buffer.from(manifest) }]);
  expect(await failure(repo.at("a"), { ...keyed, upload })).toContain("uploaded files get no secrets");
  vi.stubEnv("XDG_CACHE_HOME", scratch());
  vi.stubEnv("PATH", "/usr/bin:/bin");
  expect(await renderer().failure(repo.at("a"), keyed)).toMatch(/program sops.*a\/db.yaml.*sandbox install sops/);
});

test("a key serves its projects only, each content is decrypted once, and nothing is stored", async () => {
  const bin = scratch();
  writeFileSync(join(bin, "sops"), `#!/bin/sh\necho "$2" >> ${bin}/calls\nexec ${sops} "$@"\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  const runs = () => readFileSync(join(bin, "calls"), "utf8").match(/decrypt/g)?.length;
  const repo = sourceRepository({ ...chart(".", "web"), "secrets.yaml": values });
  const source = repo.at(".", { helm: { valueFiles: ["secrets.yaml"] } });
  const { render, failure, cacheDirectory } = renderer();
  const teams = using(key.secret({ projects: "ops, team-*" }));
  const [team, guests] = [{ spec: { project: "team-a" } }, { spec: { project: "guests" } }];

  expect((await render(source, { ...teams, ...team })).data.password).toBe("marker-two");
  repo.commit({ "values.yaml": "more: yes please" });
  expect((await render(source, { ...teams, ...team, hard: true })).data.more).toBe("yes please");
  expect(runs()).toBe(1);
  // Neither the process's own key nor an earlier render serves a project that has no key.
  vi.stubEnv("SOPS_AGE_KEY", key.identity);
  for (const request of [teams, { ...teams, ...guests }, { ...keyed, ...team }])
    expect(await failure(source, request)).toContain("has no key that opens it");
  expect(readdirSync(cacheDirectory)).toEqual(["git"]);
});

test("a PGP key serves", async () => {
  const home = await gpgHome();
  onTestFinished(home.stop);
  const { fingerprint } = home.newKey("ops", { algorithm: "future-default" });
  const repo = sourceRepository({
    "db.yaml": encrypt("a.yaml", db(), [`--pgp=${fingerprint}`], { GNUPGHOME: home.dir }),
  });
  const armoured = home.gpg("--armor", "--export-secret-keys", fingerprint).replaceAll("\n", "\r\n");
  expect((await renderer().render(repo.at("."), using(keySecret({ "ops.asc": armoured })))).objects).toEqual([db()]);
});

test("a key service is asked only for a project that is granted the identity, and only at its own address", async () => {
  const tokens: unknown[] = [];
  // Vault's transit engine, which keeps the data key as it is.
  const vault = createServer((request, response) => {
    void request.toArray().then((chunks) => {
      const { plaintext, ciphertext } = JSON.parse(Buffer.concat(chunks).toString());
      if (ciphertext) tokens.push(request.headers["x-vault-token"]);
      response.end(JSON.stringify({ data: { ciphertext: plaintext, plaintext: ciphertext } }));
    });
  }).listen(0, "127.0.0.1");
  await once(vault, "listening");
  onTestFinished(() => void vault.close());
  const address = `http://127.0.0.1:${(vault.address() as { port: number }).port}`;
  vi.stubEnv("VAULT_TOKEN", "of-the-pod");
  const sealed = (name: string, text: string) =>
    new Promise<string>((resolve, reject) => {
      const args = [
        "--config=/dev/null",
        "encrypt",
        `--filename-override=${name}`,
        `--hc-vault-transit=${address}/v1/t/keys/k`,
      ];
      execFile(sops, args, (error, stdout) => (error ? reject(error) : resolve(stdout))).stdin?.end(text);
    });
  const plain = {
    "a.yaml": "a: marker-3\n",
    "a.json": '{"a": "marker-3"}',
    "a.env": "a=marker-3\n",
    "a.ini": "[s]\na=marker-3\n",
  };
  const { render, failure } = renderer();
  const granted = using(keySecret({ cloudIdentity: "true" }));
  for (const [name, text] of Object.entries(plain)) {
    const kustomization = { secretGenerator: [{ name: "a", files: [name] }] };
    const source = sourceRepository({ [name]: await sealed(name, text), "kustomization.yaml": kustomization }).at(".");
    vi.stubEnv("VAULT_ADDR", address);
    expect(await failure(source, keyed)).toContain('cloudIdentity: "true"');
    vi.stubEnv("VAULT_ADDR", `${address}/elsewhere`);
    expect(await failure(source, granted)).toContain("VAULT_ADDR must name");
    expect(tokens).toEqual([]);
    vi.stubEnv("VAULT_ADDR", address);
    expect(atob((await render(source, granted)).data[name])).toContain("marker-3");
    expect(tokens.splice(0)).toEqual(["of-the-pod"]);
  }
});

test("whatever a kustomization reads is decrypted, and masked where it lands", async () => {
  const ksops = (fields: object) => ({
    apiVersion: "viaduct.ai/v1",
    kind: "ksops",
    metadata: { name: "g" },
    ...fields,
  });
  const annotated = (name: string, annotation: string, value: string) =>
    key.encrypt(
      "a.yaml",
      secret(name, { more: "marker-more" }, { annotations: { [`kustomize.config.k8s.io/${annotation}`]: value } }),
    );
  const repo = sourceRepository({
    "base/kustomization.yaml": {
      resources: ["db.yaml", "plain.yaml", "s.yaml"],
      secretGenerator: [{ name: "merged", literals: ["a=from-base"] }],
    },
    "base/db.yaml": manifest,
    "base/s.yaml": operators,
    "base/plain.yaml": configMap("plain"),
    "kustomization.yaml": {
      resources: ["base"],
      patches: [{ path: "patch.yaml" }],
      generators: ["generators/ksops.yaml", yaml(ksops({ files: ["whole.yaml"] }))],
      generatorOptions: { disableNameSuffixHash: false },
      configMapGenerator: [
        { name: "files", envs: ["a.env"], files: ["a.ini", "cert=a.pem"], options: { disableNameSuffixHash: true } },
      ],
    },
    "generators/ksops.yaml": ksops({
      files: ["merge.yaml", "hashed.yaml"],
      secretFrom: [{ metadata: { name: "from" }, files: ["tls=a.pem"], envs: ["quoted.env"] }],
    }),
    "patch.yaml": key.encrypt("a.yaml", configMap("plain", { key: "marker-patch" }), DATA_ONLY),
    "merge.yaml": annotated("merged", "behavior", "merge"),
    "hashed.yaml": annotated("hashed", "needs-hash", "true"),
    "whole.yaml": key.encrypt("a.yaml", db("marker-whole", "whole")),
    "a.env": key.encrypt("a.env", "KEY=marker-env\n"),
    "quoted.env": key.encrypt("a.env", 'KEY="marker env"\n'),
    "a.ini": key.encrypt("a.ini", "[db]\nkey = marker-ini\n"),
    "a.pem": key.encrypt("a.pem", "marker-pem\nmarker-line\n"),
  });
  const { objects } = await renderer().render(repo.at("."), keyed);
  const named = (start: string) => objects.find(({ metadata }) => metadata.name.startsWith(start));
  expect(named("db")).toEqual(db());
  expect(named("plain").data).toEqual({ key: "marker-patch" });
  expect(named("files").data).toEqual({
    KEY: "marker-env",
    "a.ini": expect.stringContaining("marker-ini"),
    cert: "marker-pem\nmarker-line\n",
  });
  expect(secretValuesOf(named("merged"))).toEqual(expect.arrayContaining(["from-base", "marker-more"]));
  expect(named("hashed").metadata).toEqual({ name: expect.stringMatching(/^hashed-\w{10}$/) });
  expect(named("from")).toMatchObject({
    metadata: { name: "from" },
    data: { KEY: btoa("marker env"), tls: expect.any(String) },
  });
  expect(named("whole")).toEqual(db("marker-whole", "whole"));
  expect(shown(objects)).not.toContain("marker");
});

test("so are a chart's values, in each of helm-secrets' forms", async () => {
  const repo = sourceRepository({
    ...chart("web", "web"),
    "web/secrets.yaml": values,
    ...chart("defaults", "web"),
    "defaults/values.yaml": values,
  });
  const { render, failure } = renderer();
  const from = (...valueFiles: string[]) => repo.at("web", { helm: { valueFiles } });
  for (const source of [
    repo.at("defaults"),
    from("secrets://?absent.yaml", "secrets://sops!secrets.yaml"),
    from("secrets+age-import:///keys/key.txt?secrets.yaml"),
    from("secrets+gpg-import-kubernetes://argocd/keys#key.asc?secrets.yaml"),
  ]) {
    const { objects, data } = await render(source, keyed);
    expect(data).toEqual({ password: "marker-two", colour_unencrypted: "mauve-ish" });
    expect(shown(objects)).toContain('"colour_unencrypted":"mauve-ish","password":"<hidden 1>"');
  }
  expect(await failure(from("secrets://vals!a.yaml"))).toContain("backend vals");
});

test("no error quotes a decrypted value, and what a chart reads as a file is not applied as ciphertext", async () => {
  const broken = {
    fails: '{{ fail (printf "%s %s" .Values.password (printf "me:%s" .Values.password | b64enc)) }}',
    syntax: template("a", "{a: *{{ .Values.password }} }"),
    kindless: "apiVersion: v1\nkind: [{{ .Values.password }}]\nmetadata: {name: a}",
    file: template("db", '{a: {{ .Files.Get "secrets.yaml" | quote }} }', "Secret"),
  };
  const repo = sourceRepository({ ...chart(".", "web"), "secrets.yaml": values });
  const { failure } = renderer();
  const messages: string[] = [];
  for (const text of Object.values(broken)) {
    repo.commit({ "templates/main.yaml": text });
    messages.push(await failure(repo.at(".", { helm: { valueFiles: ["secrets.yaml"] } }), keyed));
  }
  expect(messages[0]).toContain("*** ***");
  expect(messages[3]).toMatch(/^secrets.yaml, which Secret db is made from, is encrypted/);
  expect(messages.join()).not.toContain("marker");
});
