import * as z from "zod";
import { errorBodySchema } from "../../api/index.ts";
import { packageVersion } from "../../platform/index.ts";
import { text } from "./parameters.ts";
import { type Route, route } from "./route.ts";

const ROOT = "/api/tercet/v1";

/** Describes Tercet's own routes from their schemas. Those under /api/v1 follow Argo CD's description. */
function openApiDocument(routes: readonly Route[]): object {
  const schemas = {};

  /** The named schemas in it go to `schemas`, and leave a reference. */
  function described(schema: z.core.$ZodType): unknown {
    const { items, $defs } = z.toJSONSchema(z.array(schema), {
      override({ jsonSchema }) {
        delete jsonSchema.readOnly;
        // A later version may add fields.
        if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      },
    });
    Object.assign(schemas, $defs);
    return items;
  }
  const content = (schema: z.ZodType): object => ({ "application/json": { schema: described(schema) } });

  function operation({ path, summary, query, body, result = z.any(), streams, public: isPublic }: Route): object {
    const inPath = path.split("/").flatMap((part) => (part.startsWith(":") ? part.slice(1) : []));
    const inQuery = { ...(path.includes("/applications/:name") && { appNamespace: text, project: text }), ...query };
    return {
      summary,
      security: isPublic && [],
      parameters: [
        ...inPath.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } })),
        ...Object.entries(inQuery).map(([name, schema]) => ({ name, in: "query", schema: described(schema) })),
      ],
      requestBody: body && { required: true, content: content(body) },
      responses: {
        200: { description: "The answer", content: content(streams ? z.object({ result }) : result) },
        default: { description: "Refused or failed", content: content(errorBodySchema) },
      },
    };
  }

  const paths: Record<string, object> = {};
  for (const each of routes.filter(({ summary }) => summary)) {
    const path = each.path.slice(ROOT.length).replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [each.method.toLowerCase()]: operation(each) };
  }
  const document = {
    openapi: "3.1.0",
    info: { title: "Tercet", version: packageVersion() },
    servers: [{ url: ROOT }],
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
  return JSON.parse(JSON.stringify(document).replaceAll("#/$defs/", "#/components/schemas/")) as object;
}

/** Anyone may ask, so the document is made only once. */
export function openApiRoute(routes: readonly Route[]): Route {
  let document: object | undefined;
  return route(`GET ${ROOT}/openapi.json`, { public: true }, () => (document ??= openApiDocument(routes)));
}
