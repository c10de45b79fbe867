// Turns sources into objects: fetch/ reaches Git, chart repositories and registries; render/ holds what
// every render shares, and its cache; tools/ runs Helm, Kustomize and Jsonnet, or reads a directory; plugins/ hands
// a source to a config management plugin. A new type of source is a row in render-source.ts. It must not talk to a
// cluster, or let a tool read beyond its source's files.
export { pushAffects } from "./webhook/affects.ts";
export { readWebhook } from "./webhook/delivery.ts";
export type { Push } from "./webhook/providers.ts";
export { type PullRequestEvent, pullRequestAffects } from "./webhook/pull-requests.ts";
export { send } from "./fetch/access/http.ts";
export { isRateLimited, pauseAfter } from "./hosts/client/rate-limit.ts";
export * from "./hosts/index.ts";
export type { GitRequest } from "./fetch/git/index.ts";
export { memoryShares } from "./render/memory.ts";
export { Dropped, RenderProgress } from "./render/progress.ts";
export { Sources } from "./sources.ts";
export type * from "./types.ts";
export {
  accessFor,
  accessFrom,
  authorizationOf,
  checkAddress,
  parseGitUrl,
  readRepositorySecret,
  type RepositoryAccess,
  sameRepository,
  serverOf,
  withGitToken,
} from "./fetch/access/index.ts";
export { wasRenderedByPlugin, withFormerPlugins } from "./plugins/former.ts";
export { DEFAULT_SOCKETS, SIDECARS_VARIABLE, SOCKETS_VARIABLE } from "./plugins/plugins.ts";
export { refuseUnsupported } from "./render/detect.ts";
export { maySeeSecrets } from "./sops/keys.ts";
export { checkAccess } from "./fetch/check-access.ts";
export { type Contact, lastContact } from "./fetch/contacts.ts";
export { type Checkout, readCheckout } from "./fetch/checkout.ts";
export { localSnapshots } from "./fetch/local.ts";
export { type Merge, Proposal, type ProposalOptions } from "./fetch/proposal.ts";
