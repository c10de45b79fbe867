export { checkAddress } from "./address.ts";
export { type GitPolicy, ISOLATED_GIT, withGitEnvironment, withGitToken } from "./git-environment.ts";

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
