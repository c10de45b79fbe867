import type { PullRequestGenerator, ScmProviderGenerator } from "../../../model/index.ts";
import type { HostContext, Organization, PullRequest } from "../types.ts";

interface Api {
  readonly pullRequests: (generator: PullRequestGenerator, context: HostContext) => Promise<PullRequest[]>;
  readonly organization: (generator: ScmProviderGenerator, context: HostContext) => Promise<Organization>;
}

/** Each host's file, loaded on first use. Azure DevOps is apart, since the two generators spell it differently. */
export const APIS: Record<"github" | "gitlab" | "gitea" | "bitbucketServer" | "bitbucket", () => Promise<Api>> = {
  github: () => import("./github.ts"),
  gitlab: () => import("./gitlab.ts"),
  gitea: () => import("./gitea.ts"),
  bitbucketServer: () => import("./bitbucket-server.ts"),
  bitbucket: () => import("./bitbucket-cloud.ts"),
};
