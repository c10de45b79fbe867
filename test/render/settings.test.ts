import { expect, test } from "vitest";
import { chart, renderer, sourceRepository, template } from "./support.ts";

const manifest = template("a", "{}");
const repo = sourceRepository({ ...chart("web", "web"), "plain/a.yaml": manifest, "plain/notes.txt": "unread" });

test("a tool is off for anything but true, also where its render is cached", async () => {
  const { render, failure } = renderer();
  for (const text of ["", "true"]) await render(repo.at("web"), { settings: { "helm.enable": text } });
  for (const text of ["no", "True"])
    expect(await failure(repo.at("web"), { settings: { "helm.enable": text } })).toContain("helm.enable");
});

test("an empty list of schemes allows no remote value file", async () => {
  const source = repo.at("web", { helm: { valueFiles: ["http://127.0.0.1:1/values.yaml"] } });
  expect(await renderer().failure(source, { settings: { "helm.valuesFileSchemes": "" } })).toContain(
    "helm.valuesFileSchemes",
  );
});

test("a directory's manifests keep to Argo CD's limit on their size", async () => {
  const { render, failure } = renderer();
  const key = "reposerver.max.combined.directory.manifests.size";
  const most = (bytes: number) => ({ settings: { [key]: String(bytes) } });
  for (const bytes of [0, manifest.length]) expect((await render(repo.at("plain"), most(bytes))).names).toEqual(["a"]);
  expect(await failure(repo.at("plain"), most(manifest.length - 1))).toContain(key);
});
