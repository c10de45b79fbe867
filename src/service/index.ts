// What a user can ask of applications, projects, repositories and clusters. The server and the CLI call the same functions.
// Each call checks the caller's rights and masks what it returns. It knows nothing of HTTP or of terminals.
export { ApplicationsApi } from "./applications/api.ts";
export { badgeOf } from "./applications/badge.ts";
export { type Compared, compared, isComparedToSpec, shownDiff } from "./applications/compared.ts";
export { hooksOf } from "./applications/deletion.ts";
export { evidenceAbout } from "./applications/facts.ts";
export { byName, filterBy } from "./applications/listing.ts";
export { initiator, operationFor, type SyncChoices } from "./applications/operation.ts";
export { planOf } from "./applications/plan.ts";
export { getApplication, readApplication, validated } from "./applications/requests.ts";
export { type Backend, controllerBackend, directBackend } from "./backend.ts";
export { CallerAccess, denied, projectOf } from "./caller-access.ts";
export { addCluster } from "./clusters/add.ts";
export { policyName } from "./clusters/api.ts";
export { auditClusters } from "./clusters/audit.ts";
export { listClusters, probing, removeCluster } from "./clusters/registry.ts";
export { applicationsAt, type Hidden, hiddenIn, lookupFor } from "./home.ts";
export { reasonOf, refusing, validation } from "./input.ts";
export { ProjectsApi } from "./projects/api.ts";
export { withoutCredentials } from "./redact.ts";
export { type NewRepository, Repositories, type RepositoryView } from "./repositories/store.ts";
export { type Services, servicesFor } from "./services.ts";
export { type Adoption, attachMarks, findAdoptions } from "./session/adoption.ts";
export { previewDeletion } from "./session/deletion.ts";
export { withOwnSources } from "./session/own-sources.ts";
export { Session, type SyncOptions } from "./session/session.ts";
export { SharedClients } from "./session/shared-clients.ts";
export { pluginList, publicSettings, versionInfo } from "./settings.ts";
