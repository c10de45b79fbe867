import { isObject, type KubeObject, numberAt, objectsAt, stringAt } from "../model/index.ts";
import { ApiError, isStatus, UnreachableError } from "./errors.ts";
import { jsonOf } from "./transport/reply.ts";
import type { Requester, StreamCall } from "./transport/requester.ts";
import { collectionPath, withKind, type ResourceType, type Selection, withQuery } from "./resource.ts";

export interface Page {
  /** A list whose snapshot expires starts again, with another first page. */
  readonly first: boolean;
  readonly items: KubeObject[];
  readonly resourceVersion: string;
}

export interface WatchEvent {
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: KubeObject;
}

export type PageOptions = Selection & { readonly pageSize?: number; readonly signal?: AbortSignal };
export type WatchOptions = Selection &
  Pick<StreamCall, "signal" | "onOpen" | "silenceMs"> & { readonly resourceVersion: string };

/** The largest page decides how long a parse holds up the process, and how much memory a list leaves behind. */
const PAGE_SIZE = 250;
const SHORTEST_WATCH_SECONDS = 300;

const accepting = (metadataOnly: boolean | undefined, kind: string): { accept: string } | undefined =>
  metadataOnly ? { accept: `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json` } : undefined;

/** The pages of one consistent list. */
export async function* listPages(requester: Requester, type: ResourceType, options: PageOptions): AsyncGenerator<Page> {
  const { namespace, labelSelector, fieldSelector, metadataOnly, signal } = options;
  const collection = collectionPath(type, namespace || undefined);
  const headers = accepting(metadataOnly, "PartialObjectMetadataList");
  let limit = options.pageSize ?? PAGE_SIZE;
  let token: string | undefined;
  for (;;) {
    const path = withQuery(collection, { labelSelector, fieldSelector, limit, continue: token });
    const list = await requester.json({ path, headers, signal }).catch((error: unknown) => {
      if (!token || !isStatus(error, 410)) throw error;
    });
    if (!list) {
      // Larger pages finish sooner, and in the end there is only one.
      [token, limit] = [undefined, limit * 4];
      continue;
    }
    // Anything else must not pass for an empty list.
    if (list.items !== null && !Array.isArray(list.items)) {
      throw new UnreachableError(`${requester.endpoint.server} did not answer with a list of ${type.plural}.`);
    }
    const items = objectsAt(list, "items").map((item) => withKind(item as KubeObject, type));
    yield { first: !token, items, resourceVersion: stringAt(list, "metadata", "resourceVersion") ?? "" };
    token = stringAt(list, "metadata", "continue");
    if (!token) return;
  }
}

/** The events of one watch request, which the server ends after five to ten minutes. */
export async function* watchEvents(
  requester: Requester,
  type: ResourceType,
  options: WatchOptions,
): AsyncGenerator<WatchEvent> {
  const { namespace, labelSelector, fieldSelector, metadataOnly, resourceVersion, signal, onOpen, silenceMs } = options;
  const path = withQuery(collectionPath(type, namespace || undefined), {
    watch: true,
    allowWatchBookmarks: true,
    resourceVersion,
    labelSelector,
    fieldSelector,
    timeoutSeconds: Math.round(SHORTEST_WATCH_SECONDS * (1 + Math.random())),
  });
  const headers = accepting(metadataOnly, "PartialObjectMetadata");
  for await (const line of requester.lines({ path, headers, signal, onOpen, silenceMs })) {
    if (line === "") continue;
    const event = jsonOf(line, requester.endpoint.server);
    if (event.type === "ERROR" || !isObject(event.object) || !isObject(event.object.metadata)) {
      throw new ApiError(numberAt(event, "object", "code") ?? 500, event.object);
    }
    yield { type: event.type as WatchEvent["type"], object: withKind(event.object as KubeObject, type) };
  }
}
