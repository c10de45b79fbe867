// The generators that ask a Git host or a plugin. Their `template` and `values` are added with the other generators'.
import * as z from "zod";
import { flag, freeForm, integer, struct, text, texts } from "../application/fields.ts";

const name = z.string();
const secretRef = struct({ secretName: name, key: name });
const tokenRef = secretRef.optional();
const trust = { insecure: flag, caRef: struct({ configMapName: name, key: name }).optional() };
const bitbucketLogin = {
  basicAuth: struct({ username: name, passwordRef: secretRef }).optional(),
  bearerToken: struct({ tokenRef: secretRef }).optional(),
};

const github = { api: text, tokenRef, appSecretName: text };
const gitlab = { api: text, tokenRef, ...trust };
const gitea = { api: name, owner: name, tokenRef, insecure: flag };
const bitbucketServer = { api: name, project: name, ...bitbucketLogin, ...trust };

export const pullRequestSchema = struct({
  github: struct({ ...github, owner: name, repo: name, labels: texts }).optional(),
  gitlab: struct({ ...gitlab, project: name, labels: texts, pullRequestState: text }).optional(),
  gitea: struct({ ...gitea, repo: name, labels: texts }).optional(),
  bitbucketServer: struct({ ...bitbucketServer, repo: name }).optional(),
  bitbucket: struct({ api: text, owner: name, repo: name, ...bitbucketLogin }).optional(),
  azuredevops: struct({ api: text, organization: name, project: name, repo: name, tokenRef, labels: texts }).optional(),
  filters: z.array(struct({ branchMatch: text, targetBranchMatch: text, titleMatch: text })).optional(),
  continueOnRepoNotFoundError: flag,
  requeueAfterSeconds: integer,
});

export const scmProviderSchema = struct({
  github: struct({ ...github, organization: name, allBranches: flag, excludeArchivedRepos: flag }).optional(),
  gitlab: struct({
    ...gitlab,
    group: name,
    allBranches: flag,
    includeSubgroups: flag,
    includeSharedProjects: flag,
    includeArchivedRepos: flag,
    topic: text,
  }).optional(),
  gitea: struct({ ...gitea, allBranches: flag, excludeArchivedRepos: flag }).optional(),
  bitbucketServer: struct({ ...bitbucketServer, allBranches: flag }).optional(),
  bitbucket: struct({ owner: name, user: name, appPasswordRef: secretRef, allBranches: flag }).optional(),
  azureDevOps: struct({
    api: text,
    organization: name,
    teamProject: name,
    accessTokenRef: secretRef,
    allBranches: flag,
  }).optional(),
  awsCodeCommit: struct({
    tagFilters: z.array(struct({ key: name, value: text })).optional(),
    role: text,
    region: text,
    allBranches: flag,
  }).optional(),
  filters: z
    .array(
      struct({ repositoryMatch: text, labelMatch: text, branchMatch: text, pathsExist: texts, pathsDoNotExist: texts }),
    )
    .optional(),
  cloneProtocol: text,
  requeueAfterSeconds: integer,
});

export const pluginSchema = struct({
  configMapRef: struct({ name }),
  input: struct({ parameters: freeForm.optional() }).optional(),
  requeueAfterSeconds: integer,
});

export type PullRequestGenerator = z.infer<typeof pullRequestSchema>;
export type ScmProviderGenerator = z.infer<typeof scmProviderSchema>;
export type PluginGenerator = z.infer<typeof pluginSchema>;
export type SecretRef = z.infer<typeof secretRef>;
