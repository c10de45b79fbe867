import type { SignaturePolicy } from "../access/index.ts";
import type {
  Application,
  ApplicationSource,
  Json,
  KubeObject,
  Path,
  Settings,
  Slip,
  Warning,
} from "../model/index.ts";
import type { RenderProgress } from "./render/progress.ts";

export type { ArmoredGpgKey } from "./signatures/gpg.ts";

/** The objects in the home namespace that say how to reach repositories. */
export interface RepositoryConfig {
  /** The Secrets labelled `argocd.argoproj.io/secret-type` `repository` or `repo-creds`. */
  readonly secrets: readonly KubeObject[];
  /** `ssh_known_hosts` of argocd-ssh-known-hosts-cm. */
  readonly knownHosts?: string;
  /** The data of argocd-tls-certs-cm: PEM certificates by host name. */
  readonly certificates?: Readonly<Record<string, string>>;
  /** The data of argocd-gpg-keys-cm: public keys by their ids. */
  readonly gpgKeys?: Readonly<Record<string, string>>;
  /** The Secrets labelled `tercet.dev/secret-type: sops`. */
  readonly sopsKeys?: readonly KubeObject[];
}

/** What a chart may ask of the destination. */
export interface Capabilities {
  /** Such as `1.34.3`. */
  readonly kubeVersion: string;
  /** `group/version` and `group/version/Kind`, sorted. */
  readonly apiVersions: readonly string[];
}

/** What it takes to reach a repository. No Application is needed, only the project whose credentials may be used. */
export interface Lookup {
  /** Empty means `default`. */
  readonly project: string;
  readonly settings: Settings;
  readonly repositories: RepositoryConfig;
  /** A list of a repository's references, or a chart index, will do if it was asked for at or after this time. */
  readonly notBefore: number;
  /** Once it aborts, a render throws, and what only that has wanted is stopped. */
  readonly signal?: AbortSignal;
  /** Downloads and renders again, whatever the cache holds. */
  readonly hard?: boolean;
  /**
   * Whether the project permits a repository. A chart's dependency or a remote base gets that repository's stored
   * credentials only if so. Absent where no project applies.
   */
  readonly permitsRepository?: (url: string) => boolean;
  /** Whose signatures the project demands of a Git repository. A source's revision that lacks them does not open. */
  readonly signaturePolicy?: (url: string) => SignaturePolicy | undefined;
}

/** The project is the application's. */
export interface RenderRequest extends Omit<Lookup, "project"> {
  readonly application: Application;
  /** The name in tracking ids and `ARGOCD_APP_NAME`. */
  readonly instance: string;
  /** The spec's sources, or those of a rollback. */
  readonly sources: readonly ApplicationSource[];
  /** For each source, a revision to use instead of its `targetRevision`. */
  readonly revisions?: readonly (string | undefined)[];
  /** A working tree that stands in for the Git source. */
  readonly localDir?: string;
  /** The same as a tar archive, from someone else's machine. */
  readonly upload?: Buffer;
  /** For a revision that someone has chosen who may not deploy it. Nothing is decrypted, or read from the destination. */
  readonly withoutSecrets?: boolean;
  readonly progress?: RenderProgress;
  /** Called only by a render that needs it. Gives nothing where there is no cluster. */
  readonly capabilities: () => Promise<Capabilities | undefined>;
  /** An object or a list of the destination's namespace, if it exists. It throws for what the application may not read. */
  readonly readDestination?: (query: DestinationQuery) => Promise<Json | undefined>;
}

export interface DestinationQuery {
  readonly apiVersion: string;
  readonly kind: string;
  /** Empty for a list. */
  readonly name: string;
  /** A change of the object calls for a new render at once. */
  readonly follow?: boolean;
}

export type SourceType = "Directory" | "Helm" | "Kustomize" | "Plugin";

/** A parameter that a plugin takes, with its default. */
export interface ParameterAnnouncement {
  readonly name?: string;
  readonly title?: string;
  readonly tooltip?: string;
  readonly required?: boolean;
  readonly itemType?: string;
  readonly collectionType?: string;
  readonly string?: string;
  readonly array?: readonly string[];
  readonly map?: Readonly<Record<string, string>>;
}

export interface Rendered {
  /** The resolved revision and the tool of each source. */
  readonly revisions: readonly string[];
  readonly sourceTypes: readonly SourceType[];
  /** The names of the plugins that took part. */
  readonly plugins?: readonly string[];
  /** How many objects each source gives. */
  readonly counts: readonly number[];
  readonly slips: readonly Slip[];
  /** Equal for two renders exactly when they give the same slips and, but for made-up values, the same objects. */
  readonly digest: string;
  readonly warnings: readonly Warning[];
  /** Whether some object holds a decrypted value outside a Secret's data. */
  readonly hasMarks?: boolean;
  /** The encrypted files that only a key of this machine's user has opened. */
  readonly byOwnKey?: readonly string[];
  /**
   * The objects, in order, with lists flattened. Parsed on demand: an unchanged digest needs none. They must not be
   * changed: in a large render, an unchanged file gives the very same ones to everybody, while any of them is in use.
   */
  objects(): RenderedObject[];
  /** Present on a large render. */
  readonly large?: LargeRender;
}

interface LargeRender {
  /** About how much memory it takes to compare and sync it. */
  readonly heapBytes: number;
  /** Waits until that much is free. The function that it gives frees it again. */
  reserve(signal: AbortSignal): Promise<() => void>;
  /** Does the work of `objects` beforehand, without holding up the event loop. */
  load(): Promise<void>;
}

export interface RenderedObject {
  readonly object: KubeObject;
  /** Where it is written, for messages: `apps/web.yaml:12`, or a chart's template. */
  readonly origin: string;
  readonly generated?: readonly GeneratedField[];
}

/** A field whose value a chart makes up at each render. */
export interface GeneratedField {
  readonly path: Path;
  /** Its value when nothing is left to chance, which changes only with Git. Absent where it varies even so. */
  readonly standIn?: Json;
  /** It holds a made-up name of an object, and so cannot be kept. */
  readonly alwaysNew?: boolean;
}
