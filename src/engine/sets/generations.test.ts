import { expect, test } from "vitest";
import { secret } from "../../../test/support/hosts.ts";
import { homeFrom } from "../../home/index.ts";
import { SECRET_TYPE_LABEL } from "../../model/index.ts";
import { Generations } from "./generations.ts";

test.each([
  ["red", "Git was asked"],
  ["blue", "takes no Applications from the namespace blue"],
])("a set in the namespace %s that names the project red: %s", async (namespace, message) => {
  const repoURL = "https://git.example.invalid/red";
  const login = secret("login", { url: repoURL, project: "red" }, { [SECRET_TYPE_LABEL]: "repository" });
  const home = homeFrom("argocd", [], [login], [{ metadata: { name: "red" }, spec: { sourceNamespaces: ["red"] } }]);
  const set = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "s", namespace },
    spec: { generators: [{ git: { repoURL, files: [{ path: "*" }] } }], template: { spec: { project: "red" } } },
  };
  const sources = { resolve: () => Promise.reject(new Error("Git was asked")) };
  await expect(new Generations(sources).of(set, { home, notBefore: 0 })).rejects.toThrow(message);
});
