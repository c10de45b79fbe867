import { permitsRepository, type Project } from "../../access/index.ts";
import { RequestRefused } from "../../api/index.ts";
import { maskFor } from "../../diff/index.ts";
import { masked, renderApplication } from "../../engine/index.ts";
import { admitSources, findProject, type Home } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSource,
  ARGO_API_VERSION,
  checkSource,
  displayUrl,
  jsonEqual,
  mapStrings,
  sourcesOf,
} from "../../model/index.ts";
import { type Lookup, Sources } from "../../source/index.ts";
import { imagesIn } from "../../sync/index.ts";
import { CallerAccess, denied, projectOf } from "../caller-access.ts";
import { lookupFor } from "../home.ts";
import { refusing } from "../input.ts";
import { withoutCredentials } from "../redact.ts";
import { repositoryPolicyName } from "./api.ts";
import { isFor, viewOf } from "./store.ts";

/** The application that a repository is looked into for. It need not exist yet. */
export interface Purpose {
  /** `NAME`, or `NAMESPACE/NAME`. */
  readonly appName?: string;
  readonly appProject?: string;
}

const named = ({ appName = "", appProject }: Purpose): Parameters<CallerAccess["may"]>[1] => {
  const slash = appName.indexOf("/");
  const metadata = { name: appName.slice(slash + 1), namespace: slash < 0 ? undefined : appName.slice(0, slash) };
  return { metadata, spec: { project: appProject } };
};

/** The sources that an application has or had in the same place as this one, those at the same revision first. */
function sourcesMeant({ spec, status }: Application, source: ApplicationSource): ApplicationSource[] {
  const placeOf = (each: ApplicationSource): unknown[] => [displayUrl(each.repoURL), each.path || "", each.chart || ""];
  const known = [spec, ...(status?.history ?? [])].flatMap((holder) => sourcesOf(holder));
  const same = known.filter((each) => jsonEqual(placeOf(each), placeOf(source)));
  return [...same.filter(({ targetRevision }) => targetRevision === source.targetRevision), ...same];
}

/** What a repository holds, for those who choose a source. */
export class RepositoryContentsApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  refs(url: string, project?: string): Promise<{ branches: string[]; tags: string[] }> {
    return this.#ask(url, project, (sources, lookup) => sources.repository(lookup, url).refNames(lookup.notBefore));
  }

  ociTags(url: string, project?: string): Promise<{ tags: string[] }> {
    return this.#ask(url, project, async (sources, lookup) => ({ tags: await sources.tags(lookup, url) }));
  }

  charts(url: string, project?: string): Promise<{ items: object[] }> {
    return this.#ask(url, project, async (sources, lookup) => ({ items: await sources.charts(lookup, url) }));
  }

  /** It tells of the repository's files, so the caller must be able to point an application at them. */
  apps(url: string, revision: string, purpose: Purpose & { directories?: boolean }): Promise<{ items: object[] }> {
    return this.#ask(url, purpose.appProject, async (sources, lookup, home) => {
      if (!["create", "update"].some((action) => this.#access.may(action, named(purpose)))) throw denied();
      this.#requirePermitted(home, purpose, url);
      const found = await sources.apps(lookup, url, revision);
      // Argo CD lists no folder of plain manifests.
      return { items: found.filter(({ type }) => purpose.directories || type !== "Directory") };
    });
  }

  /** The source's tool, and what that can be given. An application that exists is asked only about its own sources. */
  details(url: string, given: object, purpose: Purpose): Promise<object> {
    const [access, wanted] = [this.#access, named(purpose)];
    return this.#ask(url, purpose.appProject, async (sources, lookup, home) => {
      const { name, namespace = home.namespace } = wanted.metadata;
      const stored = name ? await access.backend.application(namespace, name) : undefined;
      if (!access.may("get", wanted) || (!stored && !access.may("create", wanted))) throw denied();
      const source = await refusing("invalid", () => checkSource({ ...given, repoURL: url }, "source"));
      if (stored && (projectOf(stored) !== projectOf(wanted) || sourcesMeant(stored, source).length === 0))
        throw denied();
      // Someone who may only look gets the stored source: another revision, or a plugin's parameters, would be their own choice.
      const mayChoose = !stored || access.may("update", stored);
      const [own = source] = mayChoose ? [] : sourcesMeant(stored, source);
      const project = this.#requirePermitted(home, purpose, url);
      const others = sourcesOf(stored?.spec ?? {}).filter(({ repoURL }) => permitsRepository(project, repoURL));
      const inProject = {
        ...lookupFor(home, project.name, lookup.notBefore),
        permitsRepository: admitSources(project, [own]),
      };

      const parametersAnnouncement = await sources.announcement(inProject, own, name);
      if (parametersAnnouncement) return { type: "Plugin", plugin: { parametersAnnouncement } };
      const details = await sources.details(inProject, own, others);
      if (details.type === "Directory") return { ...details, directory: {} };
      if (details.type === "Helm") {
        const hide = mayChoose ? (text: string): string => text : await this.#secretsHidden(stored);
        const helm = mapStrings({ ...details.helm, fileParameters: own.helm?.fileParameters }, hide);
        return withoutCredentials({ ...details, helm });
      }
      const spec = { project: project.name, source: own, destination: stored?.spec.destination ?? {} };
      const application = {
        apiVersion: ARGO_API_VERSION,
        kind: "Application",
        metadata: { name, namespace },
        spec,
      } as const;
      const rendered = await renderApplication(home, sources, application, {
        notBefore: lookup.notBefore,
        capabilities: async () => undefined,
        destination: () => undefined,
      });
      const images = rendered.objects().flatMap(({ object }) => imagesIn(masked(object, home.settings)));
      return { ...details, kustomize: { images: [...new Set(images)].sort() } };
    });
  }

  /** A value that ends up in one of the application's Secrets is as secret in a file of values. */
  #secretsHidden(application: Application): Promise<(text: string) => string> {
    return this.#access.inspect(application, async (inspection) => {
      const objects = (await inspection.render({})).objects().map(({ object }) => object);
      const mask = maskFor(objects, inspection.context().settings);
      return (text: string) => mask.text(text);
    });
  }

  #requirePermitted(home: Home, { appProject = "" }: Purpose, url: string): Project {
    const project = findProject(home, appProject);
    if (project && permitsRepository(project, url)) return project;
    const message = `The project "${appProject || "default"}" does not exist, or does not permit ${displayUrl(url)}.`;
    throw new RequestRefused("denied", `permission denied: ${message}`);
  }

  /** The lookup has the credentials of no other registration than the one that the caller's right was checked for. */
  async #ask<T>(
    url: string,
    project: string | undefined,
    question: (sources: Sources, lookup: Lookup, home: Home) => Promise<T>,
  ): Promise<T> {
    const { backend } = this.#access;
    const home = await backend.home();
    const { secrets } = home.repositories;
    const stored =
      secrets.find((each) => isFor({ url, project }, each)) ?? secrets.find((each) => isFor({ url }, each));
    const key = stored ? viewOf(stored) : { url };
    this.#access.require("repositories", "get", repositoryPolicyName(key));
    const repositories = {
      ...home.repositories,
      secrets: secrets.filter((each) => each === stored || viewOf(each).template),
    };
    const lookup = { ...lookupFor(home, project ?? "", Date.now()), repositories };
    return backend.withSources((sources) => question(sources, lookup, home));
  }
}
