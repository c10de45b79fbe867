import { JsonCodec, Protocol } from "../../protobuf/index.ts";
import type { Route } from "../rest/route.ts";
import { JSON_FORMS } from "./forms.ts";
import { APPLICATION_CALLS_MESSAGES } from "./messages/application-calls.ts";
import { APPLICATION_SET_MESSAGES } from "./messages/application-set.ts";
import { APPLICATION_MESSAGES } from "./messages/application.ts";
import { KUBERNETES_MESSAGES } from "./messages/kubernetes.ts";
import { PROJECT_MESSAGES } from "./messages/project.ts";
import { REPOSITORY_MESSAGES } from "./messages/repository.ts";
import { SETTINGS_MESSAGES } from "./messages/settings.ts";
import { METHODS } from "./methods.ts";

/** A row of the table of methods. */
export interface Method {
  readonly service: string;
  readonly name: string;
  readonly signature: string;
  readonly request: string;
  readonly reply: string;
  /** The request comes in many messages. */
  readonly uploads: boolean;
  readonly verb: string;
  readonly path: string;
  readonly body: string | undefined;
}

const ROW = /^((stream )?(\w+) -> (?:stream )?(\w+)), (\w+) (\S+)(?: (\w+))?$/;

function methodOf(service: string, name: string, row: string): Method {
  const [, signature = "", uploads, request = "", reply = "", verb = "", below = "", body] = ROW.exec(row) ?? [];
  const path = below.startsWith("/") ? below : `/api/v1/${below}`;
  return { service, name, signature, request, reply, uploads: uploads !== undefined, verb, path, body };
}

export const methods: readonly Method[] = Object.entries(METHODS).flatMap(([service, rows]) =>
  Object.entries(rows).map(([name, row]) => methodOf(service, name, row)),
);

const signaturesOf = (service: string): Record<string, string> =>
  Object.fromEntries(methods.filter((each) => each.service === service).map((each) => [each.name, each.signature]));

export const protocol = new Protocol({
  messages: {
    ...KUBERNETES_MESSAGES,
    ...APPLICATION_MESSAGES,
    ...APPLICATION_CALLS_MESSAGES,
    ...APPLICATION_SET_MESSAGES,
    ...PROJECT_MESSAGES,
    ...REPOSITORY_MESSAGES,
    ...SETTINGS_MESSAGES,
  },
  services: Object.fromEntries(Object.keys(METHODS).map((service) => [service, signaturesOf(service)])),
});

export const codec = new JsonCodec(protocol, JSON_FORMS);

const shapeOf = (path: string): string => path.replace(/\/[:{][^/]*/g, "/*");

/** The route with the method's verb and path, whatever it calls its parameters. */
export const routeFor = ({ verb, path }: Method, routes: readonly Route[]): Route | undefined =>
  routes.find((route) => route.method === verb && shapeOf(route.path) === shapeOf(path));
