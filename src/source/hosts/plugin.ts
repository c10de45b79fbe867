import * as z from "zod";
import {
  ceilingOf,
  isObject,
  type JsonObject,
  type PluginGenerator,
  stringAt,
  TercetError,
} from "../../model/index.ts";
import { clientFor, entryOf, existing } from "./sign-in.ts";
import type { HostContext } from "./types.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;

/** Only an explicit empty list means that there is nothing to generate. */
const reply = z.object({ output: z.object({ parameters: z.array(z.custom<JsonObject>(isObject, "expected a map")) }) });

export async function generate({ configMapRef, input }: PluginGenerator, context: HostContext): Promise<JsonObject[]> {
  const { set, homeNamespace } = context;
  const config = await existing(context, "ConfigMap", homeNamespace, configMapRef.name);
  const refuse = (problem: string): never => {
    throw new TercetError(`ConfigMap ${configMapRef.name}: ${problem}`);
  };
  const baseUrl = entryOf("ConfigMap", config, "baseUrl");
  const [, secretName = "argocd-secret", key = ""] =
    /^\$(?:([^:]+):)?([^:]+)$/.exec(entryOf("ConfigMap", config, "token")) ??
    refuse("token must refer to a Secret. Write $key for argocd-secret, or $secret:key.");
  const token = entryOf("Secret", await existing(context, "Secret", homeNamespace, secretName), key);
  const timeout = stringAt(config, "data", "requestTimeout")?.trim() ?? "";
  if (!/^\d*$/.test(timeout)) refuse("requestTimeout must be a whole number of seconds.");
  const timeoutSeconds = Math.min(Number(timeout) || DEFAULT_TIMEOUT_SECONDS, ceilingOf("requestSeconds"));

  const client = await clientFor(
    { baseUrl, headers: { authorization: `Bearer ${token}` }, timeoutSeconds },
    {},
    context,
  );
  const parameters = input?.parameters;
  const body: JsonObject = { applicationSetName: set.name, input: parameters ? { parameters } : {} };
  const { output } = await client.post("/api/v1/getparams.execute", body, reply);
  if (!set.goTemplate) return output.parameters;
  return output.parameters.map((each) => ({ ...each, generator: { input: { parameters: parameters ?? {} } } }));
}
