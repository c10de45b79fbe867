import * as z from "zod";
import { type AppProject, fromSettings, parseYaml, type Settings, setting, TercetError } from "../../model/index.ts";
import { KIND_LISTS } from "./change.ts";

type Spec = AppProject["spec"];

/** A project as it binds: its own rules, those of its global projects, and what is registered for it. */
export interface Project {
  readonly name: string;
  readonly spec: Spec;
}

/** A destination cluster, as far as projects care. */
export interface ProjectCluster {
  readonly server: string;
  readonly name: string;
  readonly namespaces: readonly string[];
  readonly project?: string;
}

/** What the home namespace holds. */
export interface ProjectCatalog {
  readonly settings: Settings;
  readonly projects: readonly AppProject[];
  readonly clusters: readonly ProjectCluster[];
  readonly repositories: readonly { readonly url: string; readonly project?: string }[];
}

const requirement = z.object({
  key: z.string(),
  operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
  values: z.array(z.string()).nullish(),
});
const selector = z.strictObject({
  matchLabels: z.record(z.string(), z.string()).nullish(),
  matchExpressions: z.array(requirement).nullish(),
});
const globalProjects = z.array(z.object({ projectName: z.string(), labelSelector: selector.nullish() })).nullish();

export const globalProjectsOf = fromSettings(({ data }) => {
  const where = "argocd-cm: globalProjects";
  const { data: entries, error } = globalProjects.safeParse(parseYaml(setting(data, "globalProjects"), where));
  if (!error) return entries ?? [];
  const faults = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ");
  throw new TercetError(`${where} must be a list of {projectName, labelSelector} (${faults}).`);
});

function selects({ matchLabels, matchExpressions }: z.infer<typeof selector>, { metadata }: AppProject): boolean {
  const labels = new Map(Object.entries(metadata.labels ?? {}));
  const holds = ({ key, operator, values }: z.infer<typeof requirement>): boolean => {
    const found = operator.endsWith("In") ? values?.some((value) => value === labels.get(key)) : labels.has(key);
    return Boolean(found) === (operator === "In" || operator === "Exists");
  };
  return (
    Object.entries(matchLabels ?? {}).every(([key, value]) => labels.get(key) === value) &&
    (matchExpressions ?? []).every(holds)
  );
}

const INHERITED = ["sourceRepos", "destinations", ...KIND_LISTS, "syncWindows", "destinationServiceAccounts"] as const;

/** A list that neither has stays absent: for `namespaceResourceWhitelist`, that is not the same as empty. */
function extended(spec: Spec, more: Spec): Spec {
  const lists = INHERITED.filter((list) => more[list]?.length).map((list) => [
    list,
    [...(spec[list] ?? []), ...(more[list] ?? [])],
  ]);
  return { ...spec, ...(Object.fromEntries(lists) as Spec) };
}

const literally = (text: string): string => text.replace(/[*?[\]{}\\!]/g, "\\$&");

/** Registering a repository or a cluster for a project also allows it there. */
function registeredFor(name: string, { repositories, clusters }: ProjectCatalog): Spec {
  const isOwn = ({ project }: { project?: string }): boolean => project === name;
  return {
    sourceRepos: repositories.filter(isOwn).map(({ url }) => literally(url)),
    destinations: clusters
      .filter(isOwn)
      .flatMap(({ server, namespaces }) =>
        (namespaces.length > 0 ? namespaces : ["*"]).map((namespace) => ({ server: literally(server), namespace })),
      ),
  };
}

/** The global projects that select a project. */
export const inheritedBy = (own: AppProject, catalog: Pick<ProjectCatalog, "settings" | "projects">): AppProject[] =>
  globalProjectsOf(catalog.settings)
    .filter(({ projectName, labelSelector }) => projectName !== own.metadata.name && selects(labelSelector ?? {}, own))
    .flatMap(({ projectName }) => catalog.projects.find(({ metadata }) => metadata.name === projectName) ?? []);

/** Nothing where no project has that name. An empty name means `default`. */
export function effectiveProject(given: string, catalog: ProjectCatalog): Project | undefined {
  const name = given || "default";
  const own = catalog.projects.find(({ metadata }) => metadata.name === name);
  if (!own) return undefined;
  const inherited = inheritedBy(own, catalog).map(({ spec }) => spec);
  return { name, spec: [...inherited, registeredFor(name, catalog)].reduce(extended, own.spec) };
}
