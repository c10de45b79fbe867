import type { GeneratorInputs, HostQuestion } from "../../appset/index.ts";
import type { Cluster } from "../../cluster/index.ts";
import { CONFIG_MAPS, dataOf, SECRETS } from "../../home/index.ts";
import { type ApplicationSet, gvkOf, type JsonObject, setting, TercetError } from "../../model/index.ts";
import {
  type HostContext,
  pluginParameters,
  pullRequestParameters,
  scmProviderParameters,
} from "../../source/index.ts";
import type { SetReading } from "./reading.ts";

function clusterFor(what: string, { local }: SetReading): Cluster {
  if (local) return local;
  throw new TercetError(`${what} lies in the cluster, and there is none. Give a kubeconfig.`, { code: "no-access" });
}

export async function readDecisions(name: string, reading: SetReading): ReturnType<GeneratorInputs["decisions"]> {
  const [{ namespace }, local] = [reading.home, clusterFor(`The ConfigMap ${name}`, reading)];
  const configMap = await local.get({ type: CONFIG_MAPS, namespace, name });
  if (!configMap) throw new TercetError(`The ConfigMap ${namespace}/${name} does not exist. Create it.`);
  const config = dataOf(configMap);
  const { apiVersion = "", kind = "" } = config;
  // Without a group, it could name the Secrets.
  if (!/^[^/]+\/[^/]+$/.test(apiVersion) || !kind)
    throw new TercetError(`The ConfigMap ${name} needs an apiVersion with a group, and the resource's plural as kind.`);
  const type = { ...CONFIG_MAPS, ...gvkOf({ apiVersion, kind }), plural: kind };
  return { config, objects: (await local.list(type, { namespace })).items };
}

export function askHost(question: HostQuestion, set: ApplicationSet, reading: SetReading): Promise<JsonObject[]> {
  const { home, signal } = reading;
  const { data, limits } = home.settings;
  const { name, namespace = home.namespace } = set.metadata;
  const rules = {
    enabled: setting(data, "applicationsetcontroller.enable.scm.providers"),
    allowedProviders: setting(data, "applicationsetcontroller.allowed.scm.providers"),
    strictTokenRefs: setting(data, "applicationsetcontroller.enable.tokenref.strict.mode"),
  };
  if (question.kind !== "plugin" && namespace !== home.namespace && rules.allowedProviders.length === 0) {
    throw new TercetError(
      `A set outside ${home.namespace} may ask only the hosts in applicationsetcontroller.allowed.scm.providers. List them in argocd-cmd-params-cm.`,
      { code: "not-permitted" },
    );
  }
  const context: HostContext = {
    set: { name, namespace, goTemplate: Boolean(set.spec.goTemplate) },
    homeNamespace: home.namespace,
    read: async (kind, inNamespace, named) =>
      clusterFor(`The ${kind} ${named}`, reading).get({
        type: kind === "Secret" ? SECRETS : CONFIG_MAPS,
        namespace: inNamespace,
        name: named,
      }),
    rules,
    certificates: home.repositories.certificates,
    limits,
    signal,
  };
  if (question.kind === "plugin") return pluginParameters(question.generator, context);
  return question.kind === "pullRequest"
    ? pullRequestParameters(question.generator, context)
    : scmProviderParameters(question.generator, context);
}
