import type { Caller } from "../access/index.ts";
import { type ApplicationRef, RequestRefused } from "../api/index.ts";
import type { Inspection } from "../controller/index.ts";
import { type Application, sourcesOf } from "../model/index.ts";
import { filterInSlices } from "../platform/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { change, validated } from "./applications/requests.ts";
import type { Backend } from "./backend.ts";
import { shownApplication, withoutLogs } from "./redact.ts";
import { type Deed, noteAfterwards, withNote } from "./undo/note.ts";

export const denied = (): RequestRefused => new RequestRefused("denied", "permission denied");

type Named = { readonly metadata: { name: string; namespace?: string }; readonly spec?: { project?: string } };

export const projectOf = ({ spec }: Named): string => spec?.project || "default";

const NAME = /^[a-z\d][a-z\d.-]*$/;

/** Any revision can be named, such as a stranger's pull request. Only the application's own get its secrets. */
function asReader(inspection: Inspection): Inspection {
  const { spec, status } = inspection.application;
  const past = [status?.sync, status?.operationState?.syncResult, ...(status?.history ?? [])].map(revisionsOf);
  const isOwn = (revision: string | undefined, index: number): boolean =>
    !revision ||
    revision === (sourcesOf(spec)[index]?.targetRevision || "HEAD") ||
    past.some((revisions) => revisions?.includes(revision));
  return {
    ...inspection,
    render: (options) => inspection.render({ ...options, withoutSecrets: !(options.revisions ?? []).every(isOwn) }),
  };
}

/** One caller at one backend. Every handler gets its application from here, so none can skip the check. */
export class CallerAccess {
  readonly backend: Backend;
  readonly caller: Caller;

  constructor(backend: Backend, caller: Caller) {
    this.backend = backend;
    this.caller = caller;
  }

  require(resource: string, action: string, object: string): void {
    if (!this.caller.may(resource, action, object)) throw denied();
  }

  /** Whether the caller could give themselves any right anyway. */
  get isAdministrator(): boolean {
    return ["accounts", "projects", "clusters", "repositories"].every((each) => this.caller.may(each, "update", "*"));
  }

  may(action: string, application: Named, resource = "applications"): boolean {
    const { name, namespace } = application.metadata;
    const inside = !namespace || namespace === this.backend.namespace ? "" : `${namespace}/`;
    return this.caller.may(resource, action, `${projectOf(application)}/${inside}${name}`);
  }

  /** Those that the caller may see. They are not yet fit to be shown. */
  async applications(namespace?: string): Promise<Application[]> {
    return filterInSlices(await this.backend.applications(namespace), (each) => this.may("get", each));
  }

  /** The application, if the caller may do `action` with it. It is not yet fit to be shown. */
  async find(ref: ApplicationRef, action = "get"): Promise<Application> {
    const { backend } = this;
    const metadata = { name: ref.name, namespace: ref.appNamespace || backend.namespace };
    if (ref.project && !this.may(action, { metadata, spec: { project: ref.project } })) throw denied();
    const isNamed = NAME.test(metadata.name) && NAME.test(metadata.namespace);
    const found = isNamed ? await backend.application(metadata.namespace, metadata.name) : undefined;
    if (found && (!ref.project || ref.project === projectOf(found))) return this.#permitted(found, action);
    if (!ref.project && backend.shared) throw denied();
    const where = ref.project ? `the project ${ref.project}` : `the namespace ${metadata.namespace}`;
    throw new RequestRefused("missing", `There is no Application ${ref.name} in ${where}.`);
  }

  /** Writes the patch that `decide` makes of the latest version, which the caller's rights must still cover. */
  async change(
    ref: ApplicationRef,
    action: string,
    decide: (latest: Application) => object | Promise<object>,
    deed?: Deed,
  ): Promise<Application> {
    const { namespace = "", name } = (await this.find(ref, action)).metadata;
    const written = await change(this.backend.cluster, namespace, name, async (latest) =>
      withNote(latest, await decide(this.#permitted(latest, action)), this.caller.name, deed),
    );
    return this.shownAfterWrite(written);
  }

  /** Notes in the activity what the caller has done to an application's objects. */
  async note(application: Application, deed: Deed): Promise<void> {
    const written = await noteAfterwards(this.backend.cluster, application, this.caller.name, deed);
    if (written) await this.backend.catchUp(written);
  }

  async shownAfterWrite(written: Application): Promise<Application> {
    await this.backend.catchUp(written);
    return this.shown(written);
  }

  shown(application: Application): Application {
    const [update, logs] = [this.may("update", application), this.may("get", application, "logs")];
    return shownApplication(application, { update, logs });
  }

  /** Something that tells of an application's syncs, with its hooks' logs only where the caller may read those. */
  withAllowedLogs<T>(application: Application, value: T): T {
    return this.may("get", application, "logs") ? value : withoutLogs(value);
  }

  /** It throws where the spec is invalid, or the project refuses it. */
  inspect<T>(application: Application, use: (inspection: Inspection) => Promise<T>): Promise<T> {
    const maySync = this.may("sync", application);
    return this.backend.inspect(validated(application), (inspection) =>
      use(maySync ? inspection : asReader(inspection)),
    );
  }

  #permitted(application: Application, action: string): Application {
    if (this.may(action, application)) return application;
    if (!this.may("get", application)) throw denied();
    throw new RequestRefused("denied", `permission denied: applications, ${action}, ${application.metadata.name}`);
  }
}
