import { expect, test } from "vitest";
import { configMap, secret } from "../support/manifests.ts";
import { yaml } from "../support/scratch.ts";
import { chart, renderer, sourceRepository, template } from "./support.ts";

const sealed = (data: string) => `ENC[AES256_GCM,data:${btoa(data)},iv:aXY=,tag:dGFn,type:str]`;
const sops = { mac: sealed("mac"), version: "3.10.2" };
const manifest = { ...secret("db", { key: sealed("key") }), sops };
const values = { key: sealed("key"), sops };
const operators = {
  apiVersion: "isindir.github.com/v1alpha3",
  kind: "SopsSecret",
  metadata: { name: "s" },
  spec: values,
  sops,
};

test("an encrypted manifest is refused by name, unless it is an operator's or is not read", async () => {
  const refused = {
    "0/db.yaml": [configMap("a"), manifest],
    "1/db.json": manifest,
    "2/all.yaml": { apiVersion: sealed("v1"), kind: sealed("Secret"), metadata: { name: sealed("db") }, sops },
    "3/list.yaml": { apiVersion: "v1", kind: "List", items: [configMap("a", { key: sealed("key") })], sops },
    "4/whole.json": { data: sealed("file"), sops },
    "5/wide.yaml": Buffer.from(`\uFEFF${yaml(manifest)}`, "utf16le"),
    "6/bare.yaml": { ...manifest, sops: undefined },
  };
  const repo = sourceRepository({
    ...refused,
    "ok/s.yaml": operators,
    "ok/values.yaml": values,
    "ok/db.yaml": manifest,
  });
  const { render, failure } = renderer();
  for (const [at, name] of Object.keys(refused).entries())
    expect(await failure(repo.at(`${at}`))).toMatch(new RegExp(`^${name}.* is encrypted with SOPS`));
  expect((await render(repo.at("ok", { directory: { exclude: "db.yaml" } }))).objects).toEqual([operators]);
});

test("so is whatever a kustomization reads", async () => {
  const uses = {
    "db.yaml": { resources: ["db.yaml"] },
    "patch.yaml": { patches: [{ path: "patch.yaml" }] },
    "a.env": { secretGenerator: [{ name: "a", envs: ["a.env"] }] },
    "a.ini": { configMapGenerator: [{ name: "a", files: ["key=a.ini"] }] },
    "a.pem": { secretGenerator: [{ name: "a", files: ["a.pem"] }] },
  };
  const repo = sourceRepository({
    "db.yaml": manifest,
    "patch.yaml": manifest,
    "a.env": `KEY=${sealed("key")}\nsops_mac=${sops.mac}\n`,
    "a.ini": `[db]\nkey = ${sealed("key")}\n\n[sops]\nmac = ${sops.mac}\n`,
    "a.pem": JSON.stringify({ data: sealed("file"), sops }),
    "s.yaml": operators,
  });
  const { render, failure } = renderer();
  for (const [name, kustomization] of Object.entries(uses)) {
    repo.commit({ "kustomization.yaml": kustomization });
    expect(await failure(repo.at("."))).toContain(`${name} is encrypted with SOPS`);
  }
  repo.commit({ "kustomization.yaml": { resources: ["s.yaml"] } });
  expect((await render(repo.at("."))).objects).toEqual([operators]);
});

test("so are a chart's values and what it makes from an encrypted file", async () => {
  const repo = sourceRepository({
    ...chart("unused", "web"),
    "unused/secrets.yaml": values,
    "unused/templates/s.yaml": operators,
    ...chart("defaults", "web"),
    "defaults/values.yaml": values,
    ...chart("template", "web"),
    "template/templates/db.yaml": manifest,
    ...chart("file", "web"),
    "file/secrets.yaml": values,
    "file/templates/db.yaml": template("db", '{a: {{ .Files.Get "secrets.yaml" | quote }} }', "Secret"),
  });
  const { render, failure } = renderer();
  expect((await render(repo.at("unused"))).names).toEqual(["web-1.0.0", "s"]);
  for (const [source, name] of [
    [repo.at("unused", { helm: { valueFiles: ["secrets.yaml"] } }), "unused/secrets.yaml"],
    [repo.at("unused", { helm: { fileParameters: [{ name: "a", path: "secrets.yaml" }] } }), "unused/secrets.yaml"],
    [repo.at("unused", { helm: { valuesObject: values } }), "helm.valuesObject"],
    [repo.at("defaults"), "defaults/values.yaml"],
    [repo.at("template"), "template/templates/db.yaml"],
    [repo.at("file"), "file/secrets.yaml"],
  ] as const) {
    expect(await failure(source)).toMatch(new RegExp(`${name}.* is encrypted with SOPS`));
  }
});
