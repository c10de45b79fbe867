import { APPLICATION_ROUTES } from "./applications.ts";
import { OBJECT_ROUTES } from "./resources.ts";
import { SETTINGS_ROUTES } from "./settings.ts";
import { TERCET_ROUTES } from "./tercet.ts";

/** Argo CD's routes and Tercet's own, but for those of logins and tokens. */
export const RESOURCE_ROUTES = [...APPLICATION_ROUTES, ...OBJECT_ROUTES, ...SETTINGS_ROUTES, ...TERCET_ROUTES];
