import type { Cluster } from "../../cluster/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  applicationKey,
  type ApplicationStatus,
  jsonEqual,
} from "../../model/index.ts";
import { Applications, type ApplicationsListener } from "./applications.ts";
import { refreshRequestOf, withoutRefreshRequest } from "../application/inputs.ts";

type Annotations = Readonly<Record<string, string>>;

/** What a controller that may write would have stored in one Application. */
interface Unwritten {
  readonly uid: string | undefined;
  readonly verdict?: ApplicationStatus;
  readonly state?: string;
  /** The stored refresh request that has been answered. Removing it is the other controller's job. */
  readonly answered?: string;
  /** The annotations of a refresh that was asked of this process. */
  readonly asked?: Annotations;
}

/** Another controller's verdicts must never pass for ours. Its list of objects still says where to look. */
const noVerdict = ({ resources, sourceType, sourceTypes }: ApplicationStatus = {}): ApplicationStatus => ({
  resources: resources?.map((resource) => ({ ...resource, status: "Unknown", health: undefined })),
  sourceType,
  sourceTypes,
});

/** The operations and their history are the other controller's, and the comparison is ours. */
function overlaid(stored: Application, { verdict, state, answered, asked }: Partial<Unwritten> = {}): Application {
  const { metadata } = refreshRequestOf(stored) === answered ? withoutRefreshRequest(stored) : stored;
  const annotations = { ...metadata.annotations, ...(state && { [ANNOTATION.state]: state }), ...asked };
  const { operationState, history } = stored.status ?? {};
  const status = { ...(verdict ?? noVerdict(stored.status)), operationState, history };
  return { ...stored, metadata: { ...metadata, annotations }, status };
}

/** The Applications of a read-only controller. What it would write stays in memory, and shows in every read. */
export class ObservedApplications extends Applications {
  readonly #listener: ApplicationsListener;
  readonly #unwritten = new Map<string, Unwritten>();

  constructor(cluster: Cluster, namespace: string, listener: ApplicationsListener) {
    super(cluster, namespace, { ...listener, onChange: (key, stored) => this.#onStored(key, stored) });
    this.#listener = listener;
  }

  override get(key: string): Application | undefined {
    const stored = super.get(key);
    return stored && overlaid(stored, this.#unwritten.get(key));
  }

  override all(): Application[] {
    return super.all().map((stored) => overlaid(stored, this.#unwritten.get(applicationKey(stored))));
  }

  override async update(
    key: string,
    uid: string | undefined,
    change: (current: Application) => Application,
    signal?: AbortSignal,
  ): Promise<Application | undefined> {
    signal?.throwIfAborted();
    const [stored, current] = [super.get(key), this.get(key)];
    if (!stored || !current || current.metadata.uid !== uid) return undefined;
    const changed = change(current);
    if (jsonEqual(changed, current)) return current;
    const isAnswered = refreshRequestOf(changed) === undefined;
    this.#keep(key, {
      uid,
      verdict: changed.status,
      state: annotationOf(changed, ANNOTATION.state),
      ...(isAnswered && { answered: refreshRequestOf(stored), asked: undefined }),
    });
    return this.get(key);
  }

  /** Asks for a refresh, as these annotations would. */
  ask(application: Application, asked: Annotations): void {
    this.#keep(applicationKey(application), { uid: application.metadata.uid, asked });
  }

  #keep(key: string, change: Unwritten): void {
    if (super.get(key)?.metadata.uid !== change.uid) return;
    this.#unwritten.set(key, { ...this.#unwritten.get(key), ...change });
    this.#listener.onChange(key, this.get(key));
  }

  #onStored(key: string, stored: Application | undefined): void {
    const kept = this.#unwritten.get(key);
    if (!stored || stored.metadata.uid !== kept?.uid) this.#unwritten.delete(key);
    // The next request may read just like the last.
    else if (kept && refreshRequestOf(stored) === undefined) this.#unwritten.set(key, { ...kept, answered: undefined });
    this.#listener.onChange(key, this.get(key));
  }
}
