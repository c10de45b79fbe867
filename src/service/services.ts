import type { Caller } from "../access/index.ts";
import { ApplicationsApi } from "./applications/api.ts";
import type { Backend } from "./backend.ts";
import { ClustersApi } from "./clusters/api.ts";
import { ProjectsApi } from "./projects/api.ts";
import { RepositoriesApi } from "./repositories/api.ts";

/** All that one caller can ask for. */
export interface Services {
  readonly applications: ApplicationsApi;
  readonly projects: ProjectsApi;
  readonly clusters: ClustersApi;
  readonly repositories: RepositoriesApi;
}

export const servicesFor = (backend: Backend, caller: Caller): Services => ({
  applications: new ApplicationsApi(backend, caller),
  projects: new ProjectsApi(backend, caller),
  clusters: new ClustersApi(backend, caller),
  repositories: new RepositoriesApi(backend, caller),
});
