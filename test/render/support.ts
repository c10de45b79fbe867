import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { readSettings } from "../../src/model/index.ts";
import { Sources } from "../../src/source/index.ts";
import { repository } from "../support/repository.ts";
import { scratch } from "../support/scratch.ts";

/** A `Sources` for one test. `rendered` lists the sources that the cache could not spare. */
export function renderer(cacheDirectory = scratch(), options = {}) {
  const rendered = [];
  const onRender = (source) => rendered.push(source.path ?? source.chart);
  const sources = new Sources({
    allowLocalRepos: true,
    ambientCredentials: false,
    cacheDirectory,
    onRender,
    ...options,
  });
  onTestFinished(() => sources.close());

  async function render(source, { settings = {}, spec = {}, status, secrets = [], ...request } = {}) {
    const metadata = { name: "shop" };
    const result = await sources.render({
      application: { metadata, spec: { project: "default", destination: { namespace: "prod" }, ...spec }, status },
      instance: "shop",
      sources: [source].flat(),
      notBefore: Date.now() + 1,
      settings: readSettings(settings),
      repositories: { secrets },
      capabilities: async () => ({ kubeVersion: "1.34.3", apiVersions: ["example.com/v1", "v1"] }),
      ...request,
    });
    const objects = result.objects().map(({ object }) => object);
    const origins = result.objects().map(({ origin }) => origin);
    return {
      ...result,
      items: result.objects(),
      objects,
      origins,
      names: objects.map(({ metadata }) => metadata.name),
      data: objects[0]?.data,
    };
  }

  const failure = (source, options) =>
    render(source, options).then(
      ({ names }) => Promise.reject(new Error(`Expected a failure, and got: ${names.join(", ")}`)),
      (error) => (error.name === "TercetError" ? error.message : Promise.reject(error)),
    );
  return { sources, render, failure, rendered, cacheDirectory };
}

/** A repository with symlinks, and `at(path, fields)` for a source in it. */
export function sourceRepository(files, links = {}) {
  const repo = repository(files);
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(repo.dir, name));
  if (Object.keys(links).length > 0) repo.commit({});
  return { ...repo, at: (path, fields = {}) => ({ repoURL: repo.url, path, ...fields }) };
}

export const template = (name: string, data: string, kind = "ConfigMap") =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${kind === "Secret" ? "stringData" : "data"}: ${data}\n`;

/** The files of a chart whose one ConfigMap shows its values. */
export const chart = (folder: string, name: string, fields = {}) => ({
  [`${folder}/Chart.yaml`]: { apiVersion: "v2", name, version: "1.0.0", ...fields },
  [`${folder}/templates/main.yaml`]: template("{{ .Chart.Name }}-{{ .Chart.Version }}", "{{ toJson .Values }}"),
});
