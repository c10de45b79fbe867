import { type Admission, admitSources, findProject, type Home } from "../home/index.ts";
import { type Application, instanceName, sourcesOf } from "../model/index.ts";
import { type Rendered, type RenderRequest, Sources } from "../source/index.ts";
import type { Pinned } from "../sync/index.ts";
import type { Context } from "./context.ts";

export interface RenderOptions
  extends Partial<Pinned>,
    Pick<RenderRequest, "notBefore" | "hard" | "localDir" | "capabilities"> {}

/** Renders an application's sources, or those that an operation brings, as far as its project permits them. */
export function renderApplication(
  home: Home,
  renderer: Sources,
  application: Application,
  options: RenderOptions,
): Promise<Rendered> {
  const { sources = sourcesOf(application.spec), multiple: _, ...request } = options;
  return renderer.render({
    ...request,
    application,
    sources,
    instance: instanceName(application, home.namespace),
    settings: home.settings,
    repositories: home.repositories,
    permitsRepository: admitSources(findProject(home, application.spec.project), sources),
  });
}

/** What differs between a command, which asks the cluster, and the controller, which watches it. */
export type Access = Omit<Context, "application" | "instance" | "settings" | "server" | "reach">;

/** Makes an admitted application ready to be compared or synced. `access.cluster` has the destination's own credentials. */
export const openApplication = (
  home: Home,
  application: Application,
  admission: Admission,
  access: Access,
): Context => ({
  application,
  instance: instanceName(application, home.namespace),
  settings: home.settings,
  server: admission.cluster.server,
  reach: admission.cluster,
  forbidden: admission.forbidden,
  ...access,
  cluster: admission.user ? access.cluster.as(admission.user) : access.cluster,
});
