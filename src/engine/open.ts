import { type Admission, type Home } from "../home/index.ts";
import { type Application, instanceName } from "../model/index.ts";
import type { Context } from "./context.ts";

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
