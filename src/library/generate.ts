import * as z from "zod";
import { Cluster, loadKubeconfig } from "../cluster/index.ts";
import { homeFrom, readHome } from "../home/index.ts";
import { type ApplicationSet, generatorsIn, type JsonObject } from "../model/index.ts";
import { generateSet, originsOf, shownGenerated, withOwnSources } from "../service/index.ts";
import { objectOf, optionsOf, plain } from "./input.ts";
import type * as Public from "./public.d.ts";

const text = z.string().min(1).optional();
const GENERATE = { kubeconfig: text, context: text, namespace: text, local: text };

const readsCluster = (set: ApplicationSet): boolean =>
  generatorsIn(set).some(({ list, git, matrix, merge }) => !(list ?? git ?? matrix ?? merge));

export const generate: typeof Public.generate = async (manifest, given = {}) => {
  const {
    kubeconfig,
    context,
    namespace = "argocd",
    local: localDir,
  } = optionsOf(given, GENERATE, "options for generate");
  const set = objectOf(manifest, "The ApplicationSet") as unknown as ApplicationSet;
  const isConnected = kubeconfig !== undefined || context !== undefined || readsCluster(set);
  const local = isConnected ? new Cluster(await loadKubeconfig({ kubeconfig, context })) : undefined;
  try {
    const home = local ? await readHome(local, namespace) : homeFrom(namespace, [], []);
    const { applications, warnings } = await withOwnSources((sources) =>
      generateSet(set, { home, sources, local, localDir }),
    );
    return plain({
      applications: applications.map((each) => ({
        application: shownGenerated(each.application) as JsonObject,
        origins: originsOf(each),
      })),
      warnings: warnings.map((message) => ({ type: "SpecWarning", message })),
    });
  } finally {
    local?.close();
  }
};
