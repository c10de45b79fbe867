import {
  activeWindows,
  destinationViolation,
  inheritedBy,
  permitsRepository,
  roleLineFault,
  type SyncWindow,
  touchedBy,
  windowFault,
} from "../../access/index.ts";
import { type DetailedProject, type ItemList, RequestRefused } from "../../api/index.ts";
import { type Home, PROJECTS, requireProject, resolveDestination } from "../../home/index.ts";
import {
  type Application,
  type AppProject,
  ARGO_API_VERSION,
  displayUrl,
  type Json,
  jsonEqual,
  type KubeObject,
  projectSchema,
  sourcesOf,
  stringAt,
  TercetError,
  withoutManagedFields,
  withoutNulls,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import { homeShows } from "../backend.ts";
import { ClustersApi } from "../clusters/api.ts";
import { byName, listMetadataOf } from "../applications/listing.ts";
import { eventListOf, recordChange } from "../events.ts";
import { withoutCredentials } from "../redact.ts";
import { RepositoriesApi } from "../repositories/api.ts";
import { projectOf, CallerAccess } from "../caller-access.ts";

const shown = (project: AppProject): AppProject => withoutCredentials(withoutManagedFields(project));

/** Argo CD writes the default zone out, and its clients read it back. */
const withZones = (spec: AppProject["spec"]): AppProject["spec"] => ({
  ...spec,
  syncWindows: spec.syncWindows?.map((window) => ({ ...window, timeZone: window.timeZone || "UTC" })),
});

function checked(given: object): AppProject {
  const whole = { spec: {}, ...given, apiVersion: ARGO_API_VERSION, kind: "AppProject", status: null };
  const { data, error } = projectSchema.safeParse(withoutNulls(whole as Json));
  if (data) return { ...data, spec: withZones(data.spec) };
  const faults = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  throw new RequestRefused("invalid", ["The project is not valid.", ...faults].join("\n"));
}

/** Only the token routes make or revoke a token. Those of a role that is removed go with it. */
function merged({ spec }: AppProject, stored: AppProject | undefined): Pick<AppProject, "spec" | "status"> {
  const roles = spec.roles?.map((role) => ({
    ...role,
    jwtTokens: stored?.spec.roles?.find(({ name }) => name === role.name)?.jwtTokens,
  }));
  const tokens = Object.entries(stored?.status?.jwtTokensByRole ?? {}).filter(([role]) =>
    roles?.some(({ name }) => name === role),
  );
  const sourceRepos = spec.sourceRepos?.map(
    (url) => stored?.spec.sourceRepos?.find((each) => displayUrl(each) === url) ?? url,
  );
  return {
    spec: { ...spec, roles, sourceRepos },
    status: tokens.length > 0 ? { jwtTokensByRole: Object.fromEntries(tokens) } : undefined,
  };
}

/** Lines that the project has already, by way of kubectl, may stay. */
function checkRoles({ metadata, spec }: AppProject, stored: AppProject | undefined): void {
  const faults = (spec.roles ?? []).flatMap(({ name, policies = [] }) => {
    const kept = stored?.spec.roles?.find((role) => role.name === name)?.policies ?? [];
    return policies.flatMap((line) => (kept.includes(line) ? [] : (roleLineFault(metadata.name, name, line) ?? [])));
  });
  if (faults.length > 0) throw new RequestRefused("invalid", faults.join("\n"));
}

/** A window that cannot be read blocks every sync that it selects. One that the project has already may stay. */
function checkWindows({ spec }: AppProject, stored: AppProject | undefined): void {
  const kept = withZones(stored?.spec ?? {}).syncWindows ?? [];
  const faults = (spec.syncWindows ?? []).flatMap((window, index) => {
    const fault = !kept.some((each) => jsonEqual(each, window)) && windowFault(window, Date.now());
    return fault ? `spec.syncWindows[${index}]: ${fault}` : [];
  });
  if (faults.length > 0) throw new RequestRefused("invalid", faults.join("\n"));
}

/** Whether a project's own lists permit an application's sources and destination. */
function permits(home: Home, { metadata, spec }: AppProject, application: Application, local: string): boolean {
  const project = { name: metadata.name, spec };
  const { destination } = application.spec;
  try {
    const cluster = resolveDestination(home, destination, local);
    if (destinationViolation(project, cluster, destination.namespace ?? "")) return false;
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
  }
  return sourcesOf(application.spec).every(({ repoURL }) => permitsRepository(project, repoURL));
}

export class ProjectsApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async list(): Promise<ItemList<AppProject>> {
    const { backend, caller } = this.#access;
    const visible = (await backend.home()).projects.filter(({ metadata }) =>
      caller.may("projects", "get", metadata.name),
    );
    return {
      metadata: listMetadataOf(visible),
      items: visible.sort((a, b) => byName(a.metadata, b.metadata)).map(shown),
    };
  }

  async get(name: string): Promise<AppProject> {
    this.#access.require("projects", "get", name);
    const found = (await this.#access.backend.home()).projects.find(({ metadata }) => metadata.name === name);
    return shown(found ?? missing(name));
  }

  async detailed(name: string): Promise<DetailedProject> {
    const project = await this.get(name);
    const [repositories, clusters] = await Promise.all([
      new RepositoriesApi(this.#access).list({ project: name }),
      new ClustersApi(this.#access).list(),
    ]);
    const isOwn = (item: { project?: string }): boolean => item.project === name;
    const { items: globalProjects } = await this.globalProjects(name);
    return { project, globalProjects, repositories: repositories.items, clusters: clusters.items.filter(isOwn) };
  }

  /** Their rules bind this project, so its reader sees those. Their roles do not. */
  async globalProjects(name: string): Promise<{ items: AppProject[] }> {
    const items = inheritedBy(await this.get(name), await this.#access.backend.home()).map((each) =>
      this.#access.caller.may("projects", "get", each.metadata.name)
        ? each
        : {
            ...each,
            spec: { ...each.spec, roles: undefined },
            status: undefined,
            metadata: { name: each.metadata.name },
          },
    );
    return { items: items.map(shown) };
  }

  /** Those that are active now, inherited ones too. */
  async syncWindows(name: string): Promise<{ windows: SyncWindow[] }> {
    await this.get(name);
    const { spec } = requireProject(await this.#access.backend.home(), name);
    return { windows: activeWindows(spec.syncWindows ?? [], Date.now()) };
  }

  async events(name: string): Promise<ItemList<KubeObject>> {
    return eventListOf(this.#access.backend.cluster, await this.get(name));
  }

  async create(project: object, { upsert = false } = {}): Promise<AppProject> {
    const name = stringAt(project, "metadata", "name") ?? "";
    this.#access.require("projects", "create", name);
    const wanted = checked(project);
    const stored = await this.#stored(name);
    if (!stored) return this.#write(wanted, undefined);
    if (jsonEqual(merged(wanted, shown(stored)).spec, withZones(shown(stored).spec))) return shown(stored);
    if (!upsert)
      throw new RequestRefused("invalid", `The existing project spec is different for ${name}.`, {
        fix: "To replace it, use upsert.",
        code: "exists",
      });
    this.#access.require("projects", "update", name);
    return this.#write({ ...wanted, metadata: { ...stored.metadata, ...wanted.metadata } }, stored);
  }

  /** A `resourceVersion` in the project makes it a conflict if someone else has changed it since. */
  async update(name: string, project: object): Promise<AppProject> {
    this.#access.require("projects", "update", name);
    const wanted = checked(project);
    if (wanted.metadata.name !== name)
      throw new RequestRefused("invalid", `metadata.name must be ${name}. A project cannot be renamed.`);
    return this.#write(wanted, (await this.#stored(name)) ?? missing(name));
  }

  async delete(name: string): Promise<void> {
    const { backend } = this.#access;
    this.#access.require("projects", "delete", name);
    const { metadata } = (await this.#stored(name)) ?? missing(name);
    if (name === "default")
      throw new RequestRefused("invalid", "The project default cannot be deleted. Narrow it instead.");
    const users = await this.#users(name);
    if (users.length > 0) {
      throw new RequestRefused(
        "invalid",
        `The project ${name} still has applications${this.#named(users)}. Delete or move them first.`,
      );
    }
    await backend.cluster.delete({ type: PROJECTS, namespace: backend.namespace, name }, { uid: metadata.uid });
    await homeShows(backend, ({ projects }) => projects.every((each) => each.metadata.uid !== metadata.uid));
  }

  async #users(name: string): Promise<Application[]> {
    return (await this.#access.backend.applications()).filter((application) => projectOf(application) === name);
  }

  #named(applications: readonly Application[]): string {
    const named = someOf(
      applications.filter((each) => this.#access.may("get", each)).map((each) => each.metadata.name),
    );
    return named && ` (${named})`;
  }

  async #checkChange(stored: AppProject, wanted: AppProject): Promise<void> {
    const { backend, caller } = this.#access;
    for (const [resource, object] of touchedBy(stored.spec, wanted.spec)) {
      if (caller.may(resource, "update", displayUrl(object))) continue;
      const needed = `${resource}, update, ${displayUrl(object) || "*"}`;
      throw new RequestRefused("denied", `permission denied: this change to the project needs the right ${needed}`);
    }
    const [home, users] = await Promise.all([backend.home(), this.#users(stored.metadata.name)]);
    const { server } = backend.cluster;
    const shutOut = users.filter(
      (each) => each.spec?.destination && permits(home, stored, each, server) && !permits(home, wanted, each, server),
    );
    if (shutOut.length === 0) return;
    throw new RequestRefused(
      "invalid",
      `The project would no longer permit the source or destination of some applications${this.#named(shutOut)}. Change or move them first.`,
    );
  }

  async #stored(name: string): Promise<AppProject | undefined> {
    const { cluster, namespace } = this.#access.backend;
    const found = await cluster.get({ type: PROJECTS, namespace, name });
    return found && ({ spec: {}, ...found } as AppProject);
  }

  async #write(wanted: AppProject, stored: AppProject | undefined): Promise<AppProject> {
    const { backend } = this.#access;
    const { cluster, namespace } = backend;
    const { name, labels, annotations, finalizers = stored?.metadata.finalizers } = wanted.metadata;
    const resourceVersion = stored && (wanted.metadata.resourceVersion ?? stored.metadata.resourceVersion);
    const metadata = { ...stored?.metadata, name, namespace, labels, annotations, finalizers, resourceVersion };
    const object = { ...wanted, ...merged(wanted, stored), metadata };
    if (stored) await this.#checkChange(stored, object);
    checkRoles(object, stored);
    checkWindows(object, stored);
    const written = await (stored
      ? cluster.update({ type: PROJECTS, namespace, name }, object)
      : cluster.create(PROJECTS, namespace, object));
    const who = this.#access.caller.name || "Someone";
    if (written.metadata.resourceVersion !== stored?.metadata.resourceVersion) {
      const [reason, verb] = stored ? ["ResourceUpdated", "updated"] : ["ResourceCreated", "created"];
      await recordChange(cluster, written, reason, `${who} ${verb} the project`);
    }
    await homeShows(backend, ({ projects }) =>
      projects.some((each) => each.metadata.resourceVersion === written.metadata.resourceVersion),
    );
    return shown(written as unknown as AppProject);
  }
}

function missing(name: string): never {
  throw new RequestRefused("missing", `There is no project ${name}.`);
}
