import { RequestRefused } from "../../api/index.ts";
import { displayUrl, isObject, type Json, type JsonObject, own, valueAt } from "../../model/index.ts";
import type { Route, RouteRequest } from "../rest/route.ts";
import type { Method } from "./protocol.ts";

const isScalar = (value: Json | undefined): value is string | number | bigint | boolean =>
  value !== undefined && typeof value !== "object";

/** An empty parameter cannot reach a route through a path, and must not through a message: it could mean "all". */
function parameterOf(template: string, request: JsonObject): string {
  const fields = template.slice(1, -1).split("|");
  const value = fields
    .map((field) => valueAt(request, ...field.split(".")))
    .find((each) => isScalar(each) && each !== "");
  if (!isScalar(value)) throw new RequestRefused("invalid", `The request lacks the field ${fields.join(" or ")}.`);
  return String(value);
}

function pairsOf(name: string, value: Json | undefined): [string, string][] {
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => pairsOf(`${name}.${key}`, item));
  return [value].flat().flatMap((item) => (isScalar(item) ? [[name, String(item)]] : []));
}

/** A request's fields, where its REST route looks for them. */
export function asRest(
  { path, body }: Method,
  route: Route,
  request: JsonObject,
): Pick<RouteRequest, "params" | "search" | "json"> {
  const [templates, names] = [path.split("/"), route.path.split("/").map((part) => /^:(\w+)/.exec(part)?.[1])];
  const params = names.flatMap((name, at) => (name ? [[name, parameterOf(templates[at] ?? "", request)]] : []));
  const inQuery = Object.entries(request).filter(([name]) => name !== body && !templates.includes(`{${name}}`));
  return {
    params: Object.fromEntries(params) as Record<string, string>,
    search: new URLSearchParams(inQuery.flatMap(([name, value]) => pairsOf(name, value))),
    json: body ? own(request, body) : request,
  };
}

/** What the audit log calls a request: the same as if it had come by REST. */
export const auditName = ({ verb, path }: Method, request: JsonObject): string =>
  `${verb} ${path.replace(/\{.*?\}/g, (template) => encodeURIComponent(displayUrl(parameterOf(template, request))))}`;
