import { type Backend, refusing } from "../../../service/index.ts";
import type { Route } from "../route.ts";
import { applicationRoutes } from "./applications.ts";
import { resourceRoutes } from "./resources.ts";
import { settingsRoutes } from "./settings.ts";
import { tercetRoutes } from "./tercet.ts";

/** What a source, a project or a cluster has against a request is a failed precondition, and no fault of the server. */
const withRefusals = (route: Route): Route =>
  "stream" in route
    ? { ...route, stream: (request) => refusing("state", () => route.stream(request)) }
    : { ...route, reply: (request) => refusing("state", () => route.reply(request)) };

/** Argo CD's routes and Tercet's own, but for those of logins and tokens. */
export const apiRoutes = (backend: Backend): Route[] =>
  [applicationRoutes, resourceRoutes, settingsRoutes, tercetRoutes]
    .flatMap((routes) => routes(backend))
    .map(withRefusals);
