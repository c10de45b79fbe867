import { isObject, parseYamlDocuments, TercetError } from "../../model/index.ts";
import { authorizationOf } from "../fetch/access/index.ts";
import { isGitSource } from "../fetch/remotes.ts";
import type { Job, LocatedSource, ToolOutput } from "../render/job.ts";
import type { RenderedObject } from "../types.ts";
import { type ChosenPlugin, clusterVariables, explained } from "./choose.ts";
import { gitVariables, type Variable } from "./environment.ts";

/** Those of the source's own repository, as its project has them. */
async function credentialsOf(job: Job): Promise<Variable[]> {
  const { source, remotes } = job.input;
  if (!isGitSource(source)) return [];
  const access = await remotes.gitAccess(source.repoURL);
  const { password, bearerToken, sshPrivateKey } = access;
  const values = [password, bearerToken, sshPrivateKey, authorizationOf(access)?.split(" ")[1]];
  job.secrets.push(...values.flatMap((value) => value ?? []));
  return gitVariables(source.repoURL, access);
}

/** In a file, a document without a kind is a stray. From a plugin it is often an error's text in place of an object. */
function objectsIn(job: Job, text: string, origin: string): RenderedObject[] {
  const documents = parseYamlDocuments(text, origin, job.limits).map(({ value }) => value);
  if (!documents.flat().every((value) => value === null || (isObject(value) && (value.kind || value.items)))) {
    throw new TercetError(
      `A document in ${origin} has no kind. Have the plugin print only objects, and all else to standard error.`,
    );
  }
  return job.manifests(text, origin).map(({ object }) => ({ object, origin }));
}

export async function renderPlugin(
  job: Job,
  { directory }: LocatedSource,
  { plugin, traits, call }: ChosenPlugin,
): Promise<ToolOutput> {
  job.handToPlugin();
  await call.files.refuseOutwardLinks(directory);
  const credentials = traits.wantsGitCredentials ? await credentialsOf(job) : [];
  const env = new Map([...call.env, ...(await clusterVariables(job)), ...credentials]);
  const texts = await explained(job, plugin, plugin.generate({ ...call, env }));
  return { objects: texts.flatMap((text) => objectsIn(job, text, `the output of the plugin ${plugin.name}`)) };
}
