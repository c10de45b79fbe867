import {
  effectiveProject,
  impersonatedUser,
  membershipViolation,
  namesObjects,
  objectViolation,
  type Project,
  permitsRepository,
  projectViolations,
  signaturePolicyFor,
  sourceViolations,
} from "../access/index.ts";
import {
  type Application,
  type ApplicationSource,
  didYouMean,
  type ObjectKey,
  hasMultipleSources,
  maskIn,
  messageOf,
  sourcesOf,
  TercetError,
} from "../model/index.ts";
import { type RenderRequest, readRepositorySecret, type Sources } from "../source/index.ts";
import type { RegisteredCluster } from "./clusters.ts";
import { resolveDestination } from "./destination.ts";
import type { Home } from "./home.ts";

const resolved = new WeakMap<Home, Map<string, Project | undefined>>();

/** The project of that name with all that it inherits, if it exists. */
export function findProject(home: Home, name: string): Project | undefined {
  const known = resolved.get(home) ?? new Map<string, Project | undefined>();
  if (!known.has(name)) {
    const repositories = home.repositories.secrets
      .map(readRepositorySecret)
      .flatMap(({ secretType, fields: { url, project } }) =>
        secretType === "repository" && url ? { url, project } : [],
      );
    resolved.set(home, known.set(name, effectiveProject(name, { ...home, repositories })));
  }
  return known.get(name);
}

export function requireProject(home: Home, name: string): Project {
  const project = findProject(home, name);
  if (project) return project;
  const names = home.projects.map(({ metadata }) => metadata.name);
  throw new TercetError(
    `The project "${name || "default"}" does not exist in the namespace ${home.namespace}.${didYouMean(name, names)} Create that AppProject, or change spec.project.`,
  );
}

/** Why an Application cannot be made: its project or its cluster is not there. */
export function placementFault(home: Home, { spec }: Application, connectedTo: string): string | undefined {
  try {
    requireProject(home, spec.project);
    resolveDestination(home, spec.destination, connectedTo);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function refuse(violations: readonly (string | undefined)[]): void {
  const message = violations.filter(Boolean).join("\n");
  if (message) throw new TercetError(message, { code: "not-permitted" });
}

/** Checks the sources of a render, which an operation may have brought itself, and gives what binds their dependencies. */
export function admitSources(
  project: Project | undefined,
  sources: readonly ApplicationSource[],
): RenderRequest["permitsRepository"] {
  if (!project) return undefined;
  refuse(sourceViolations(project, sources));
  return (url) => permitsRepository(project, url);
}

/** What makes a render or a lookup verify the signatures that a project demands. */
export const signaturesOf = (project: Project | undefined): RenderRequest["signaturePolicy"] =>
  project && ((url) => signaturePolicyFor(project, url));

/** The commit that a revision of a Git repository means. It throws unless the project accepts its signatures. */
export function verifiedRevision(
  home: Home,
  sources: Sources,
  { project, url, revision, notBefore }: { project: string; url: string; revision: string; notBefore: number },
): Promise<string> {
  const { settings, repositories } = home;
  const lookup = {
    project,
    settings,
    repositories,
    notBefore,
    signaturePolicy: signaturesOf(findProject(home, project)),
  };
  return sources.resolve(lookup, { repoURL: url, targetRevision: revision }, revision);
}

function beyondReach({ name, namespaces, clusterResources }: RegisteredCluster, key: ObjectKey): string | undefined {
  if (namespaces.length === 0 || (key.namespace ? namespaces.includes(key.namespace) : clusterResources))
    return undefined;
  const fix = key.namespace
    ? `Add ${key.namespace} to namespaces`
    : 'For cluster-scoped objects, set clusterResources: "true"';
  return `The cluster ${name} is registered only for the namespaces ${namespaces.join(", ")}. ${fix} in its Secret.`;
}

/** Where an application may deploy, what, and as whom. */
export interface Admission {
  readonly cluster: RegisteredCluster;
  readonly project: Project | undefined;
  /** The service account to impersonate. */
  readonly user: string | undefined;
  readonly forbidden: (key: ObjectKey) => string | undefined;
}

export interface Applicant {
  readonly application: Application;
  /** Nothing where no project applies. */
  readonly project: Project | undefined;
  /** The local cluster's real address. */
  readonly connectedTo: string;
  /** An Application that breaks its project's rules can still be deleted. The objects that they forbid then stay. */
  readonly deleting?: boolean;
}

/** It throws what the destination or the project has against the Application as a whole. */
export function admit(home: Home, { application, project, connectedTo, deleting }: Applicant): Admission {
  const mask = deleting ? undefined : maskIn(sourcesOf(application.spec));
  if (mask !== undefined) {
    const field = hasMultipleSources(application.spec) ? `sources${mask}` : mask.replace("[0]", "source");
    refuse([`spec.${field} holds a mask that was copied from Tercet's output. Write the value itself.`]);
  }
  const cluster = resolveDestination(home, application.spec.destination, connectedTo);
  const placing = { application, cluster, homeNamespace: home.namespace };
  if (project) refuse(deleting ? [membershipViolation(project, placing)] : projectViolations(project, placing));
  // A large application asks thousands of times about a few kinds, mostly in one namespace.
  const goesByName = project && namesObjects(project);
  const lastAllowed = new Map<string, ObjectKey>();
  return {
    cluster,
    project,
    user: project && impersonatedUser(project, placing, home.settings),
    forbidden(key) {
      const allowed = lastAllowed.get(key.kind);
      if (allowed?.group === key.group && allowed.namespace === key.namespace) return undefined;
      const refusal = (project && objectViolation(project, placing, key)) ?? beyondReach(cluster, key);
      if (!refusal && !goesByName) lastAllowed.set(key.kind, key);
      return refusal;
    },
  };
}
