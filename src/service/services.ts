import type { Caller } from "../access/index.ts";
import { ApplicationsApi } from "./applications/api.ts";
import type { Backend } from "./backend.ts";
import { CallerAccess } from "./caller-access.ts";
import { CertificatesApi } from "./certificates/api.ts";
import { ClustersApi } from "./clusters/api.ts";
import { LinksApi } from "./links.ts";
import { NotificationsApi } from "./notifications/api.ts";
import { ProjectsApi } from "./projects/api.ts";
import { GpgKeysApi } from "./repositories/gpg-keys.ts";
import { RepositoriesApi } from "./repositories/api.ts";
import { RepositoryContentsApi } from "./repositories/contents.ts";
import { ResourcesApi } from "./resources/api.ts";
import { SetsApi } from "./sets/api.ts";

/** All that one caller can ask for. */
export interface Services {
  readonly applications: ApplicationsApi;
  readonly resources: ResourcesApi;
  readonly sets: SetsApi;
  readonly projects: ProjectsApi;
  readonly clusters: ClustersApi;
  readonly repositories: RepositoriesApi;
  readonly contents: RepositoryContentsApi;
  readonly gpgKeys: GpgKeysApi;
  readonly links: LinksApi;
  readonly notifications: NotificationsApi;
  readonly certificates: CertificatesApi;
}

export function servicesFor(backend: Backend, caller: Caller): Services {
  const access = new CallerAccess(backend, caller);
  return {
    applications: new ApplicationsApi(access),
    resources: new ResourcesApi(access),
    sets: new SetsApi(access),
    projects: new ProjectsApi(access),
    clusters: new ClustersApi(access),
    repositories: new RepositoriesApi(access),
    contents: new RepositoryContentsApi(access),
    gpgKeys: new GpgKeysApi(access),
    links: new LinksApi(access),
    notifications: new NotificationsApi(access),
    certificates: new CertificatesApi(access),
  };
}
