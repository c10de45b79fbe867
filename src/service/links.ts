import * as z from "zod";
import type { ApplicationRef, ResourceQuery } from "../api/index.ts";
import { resolveDestination } from "../home/index.ts";
import {
  annotationOf,
  type Application,
  attempt,
  type Json,
  messageOf,
  parseYaml,
  setting,
  type Settings,
  stringifyJson,
  TercetError,
  tryParseJson,
  withoutManagedFields,
  withoutNulls,
} from "../model/index.ts";
import { CallerAccess, projectOf } from "./caller-access.ts";
import { plainAnnotations } from "./clusters/api.ts";
import { ProjectsApi } from "./projects/api.ts";
import { withoutCredentials } from "./redact.ts";
import { getResource } from "./resources/resources.ts";
import { withTree } from "./resources/tree.ts";

interface Link {
  readonly title: string;
  readonly url: string;
  readonly description?: string;
  readonly iconClass?: string;
}

const optional = z.string().optional();
const definitions = z.array(
  z.object({
    url: z.string(),
    title: z.string().default(""),
    description: optional,
    "icon.class": optional,
    if: optional,
  }),
);

const isWebAddress = (url: string): boolean => /^https?:\/\//i.test(url) && URL.canParse(url);

/**
 * The links that argocd-cm defines, for objects that are already fit to be shown. A link is left out where its
 * condition does not hold, its template does not fit these objects, or it leads anywhere but to a web address.
 */
async function linksFor(
  { data, limits }: Settings,
  subject: "application" | "project" | "resource",
  objects: object,
): Promise<{ items: Link[] }> {
  const where = `argocd-cm: ${subject}.links`;
  const { data: links, error } = definitions.safeParse(
    withoutNulls(parseYaml(setting(data, `${subject}.links`), where) ?? []),
  );
  if (error) {
    const faults = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ");
    throw new TercetError(`${where} must be a list of {title, url} (${faults}).`);
  }
  if (links.length === 0) return { items: [] };
  const { evaluateCondition, parseExpression, parseTemplate, renderTemplate, withIntegers } = await import(
    "../template/index.ts"
  );
  const variables = withIntegers(tryParseJson(stringifyJson(objects)) as Json) as Parameters<
    typeof evaluateCondition
  >[1];
  const items = links.flatMap((link, index) => {
    const [condition, template] = named(
      `${where}[${index}]`,
      () => [link.if ? parseExpression(link.if) : undefined, parseTemplate(link.url)] as const,
    );
    const url = attempt(() =>
      !condition || evaluateCondition(condition, variables, { limits })
        ? renderTemplate(template, variables, { limits }).trim()
        : undefined,
    );
    const { title, description, "icon.class": iconClass } = link;
    return url && isWebAddress(url) ? { title, url, description, iconClass } : [];
  });
  return { items };
}

/** What cannot be parsed fits no object at all, so it is told. */
function named<T>(where: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw new TercetError(`${where}: ${messageOf(error)}`);
  }
}

/** What a link of an application, or of one of its objects, may read. It has no credentials and no tokens. */
async function linkObjectsOf(access: CallerAccess, application: Application): Promise<object> {
  const { backend } = access;
  const home = await backend.home(projectOf(application));
  const app = access.shown(application);
  const stored = home.projects.find(({ metadata }) => metadata.name === projectOf(application));
  const project = stored && {
    ...withoutManagedFields(stored),
    spec: { ...stored.spec, roles: undefined },
    status: undefined,
  };
  const registered = attempt(() => resolveDestination(home, application.spec.destination, backend.cluster.server));
  const { server, name, namespaces, project: owner, secret } = registered ?? {};
  const { labels, annotations } = secret?.metadata ?? {};
  const cluster = { server, name, namespaces, project: owner, labels, annotations: plainAnnotations(annotations) };
  const managedBy = annotationOf(application, "argocd.argoproj.io/managed-by-url") ?? "";
  const managedByURL = isWebAddress(managedBy) ? managedBy : setting(home.settings.data, "url");
  return { app, application: app, ...withoutCredentials({ project, cluster, managedByURL }) };
}

/** The links that argocd-cm defines. Each takes the right to get what it is about. */
export class LinksApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async ofApplication(ref: ApplicationRef): Promise<{ items: Link[] }> {
    const objects = await linkObjectsOf(this.#access, await this.#access.find(ref));
    return linksFor(await this.#settings(), "application", objects);
  }

  async ofResource(ref: ApplicationRef, query: ResourceQuery): Promise<{ items: Link[] }> {
    const application = await this.#access.find(ref);
    const { manifest } = await withTree(this.#access, application, (tree) => getResource(tree, query));
    const objects = { ...(await linkObjectsOf(this.#access, application)), resource: tryParseJson(manifest) };
    return linksFor(await this.#settings(), "resource", objects);
  }

  async ofProject(name: string): Promise<{ items: Link[] }> {
    const project = await new ProjectsApi(this.#access).get(name);
    return linksFor(await this.#settings(), "project", { project });
  }

  async #settings(): Promise<Settings> {
    return (await this.#access.backend.home()).settings;
  }
}
