import { timeSlices } from "../../platform/index.ts";
import { authorizationOf } from "../fetch/access/index.ts";
import { isGitSource } from "../fetch/remotes.ts";
import type { Part } from "../parse/part.ts";
import type { Job, LocatedSource, ToolOutput } from "../render/job.ts";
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

export async function renderPlugin(
  job: Job,
  { directory }: LocatedSource,
  { plugin, traits, call }: ChosenPlugin,
): Promise<ToolOutput> {
  job.handToPlugin();
  await call.files.refuseOutwardLinks(directory);
  const credentials = traits.wantsGitCredentials ? await credentialsOf(job) : [];
  const env = new Map([...call.env, ...(await clusterVariables(job)), ...credentials]);
  const texts = await job.during(
    { kind: "program", program: `the plugin ${plugin.name}` },
    explained(job, plugin, plugin.generate({ ...call, env })),
  );
  const form = { type: "plugin", origin: `the output of the plugin ${plugin.name}` } as const;
  const [parts, slice] = [[] as Part[], timeSlices()];
  for (const text of texts) {
    await slice();
    parts.push(await job.manifests(Buffer.from(text), form));
  }
  return { parts };
}
