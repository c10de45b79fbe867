/** Each host's file, loaded on first use. Azure DevOps is apart, since the two generators spell it differently. */
export const APIS = {
  github: () => import("./github.ts"),
  gitlab: () => import("./gitlab.ts"),
  gitea: () => import("./gitea.ts"),
  bitbucketServer: () => import("./bitbucket-server.ts"),
  bitbucket: () => import("./bitbucket-cloud.ts"),
};
