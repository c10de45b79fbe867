export { checkAddress } from "./address.ts";
export { withAppToken } from "./github-app.ts";
export { type GitPolicy, ISOLATED_GIT, withGitEnvironment } from "./git-environment.ts";

export {
  accessFor,
  accessFrom,
  authorizationOf,
  type RepositoryAccess,
  readRepositorySecret,
  withoutSecrets,
} from "./lookup.ts";
export {
  type GitLocation,
  locationOf,
  parseGitUrl,
  sameOrigin,
  sameRepository,
  serverOf,
} from "./url.ts";
