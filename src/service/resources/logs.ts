import { once, setMaxListeners } from "node:events";
import { PassThrough } from "node:stream";
import { type LogEntry, type LogQuery, RequestRefused } from "../../api/index.ts";
import { isStatus } from "../../cluster/index.ts";
import {
  annotationOf,
  keyOf,
  keyOfStatus,
  type KubeObject,
  numberAt,
  objectsAt,
  setting,
  stringAt,
  timestamp,
  valueAt,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { matches } from "../applications/compared.ts";
import { isPod } from "./nodes.ts";
import { below, outsideTree, type Tree } from "./tree.ts";

const LOOK_FOR_PODS_MS = 2000;
/** Under these, there may always be another pod. */
const LASTING = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "CronJob", "ReplicationController"];

const wantedBy = (query: LogQuery): LogQuery =>
  query.podName ? { kind: "Pod", namespace: query.namespace, resourceName: query.podName } : query;
const topsFor = (tree: Tree, query: LogQuery): KubeObject[] =>
  tree.objects.filter((object) => matches(keyOf(object), wantedBy(query)));

const containerOf = (pod: KubeObject, query: LogQuery): string | undefined =>
  query.container ||
  annotationOf(pod, "kubectl.kubernetes.io/default-container") ||
  stringAt(pod, "spec", "containers", 0, "name");

/** Names one run of the pod's container. Nothing while that waits to start. */
function runOf(pod: KubeObject, query: LogQuery): string | undefined {
  const status = ["containerStatuses", "initContainerStatuses"]
    .flatMap((list) => objectsAt(pod, "status", list))
    .find(({ name }) => name === containerOf(pod, query));
  const waits = status ? valueAt(status, "state", "waiting") : stringAt(pod, "status", "phase") === "Pending";
  return waits ? undefined : `${pod.metadata.uid} ${numberAt(status, "restartCount") ?? 0}`;
}

const mayLogMore = (object: KubeObject): boolean =>
  isPod(object)
    ? !["Succeeded", "Failed"].includes(stringAt(object, "status", "phase") ?? "")
    : LASTING.includes(object.kind);

function deletedHook({ context }: Tree, wanted: LogQuery): RequestRefused | undefined {
  const results = context.application.status?.operationState?.syncResult?.resources ?? [];
  const hook = results.find((each) => each.hookType && matches(keyOfStatus(each), wanted));
  return (
    hook && new RequestRefused("invalid", `The hook ${hook.kind} ${hook.name} has been deleted, and its log with it.`)
  );
}

function podsFor(tree: Tree, query: LogQuery): KubeObject[] {
  const [wanted, tops] = [wantedBy(query), topsFor(tree, query)];
  if (tops.length === 0 && wanted.resourceName)
    throw deletedHook(tree, wanted) ?? outsideTree(tree, `${wanted.kind ?? ""} ${wanted.resourceName}`.trim());
  const pods = below(tree, tops).filter(isPod);
  const most = setting(tree.context.settings.data, "server.maxPodLogsToRender");
  if (pods.length <= most) return pods;
  const fix = "Name a pod or a workload, or raise server.maxPodLogsToRender in argocd-cm.";
  throw new RequestRefused("invalid", `That is ${pods.length} pods, over the limit of ${most}. ${fix}`);
}

function lineFilter({ filter = "", matchCase }: LogQuery): (content: string) => boolean {
  const fold = (text: string): string => (matchCase ? text : text.toLowerCase());
  const inverted = filter.startsWith("!");
  const wanted = fold(inverted ? filter.slice(1) : filter);
  return (content) => !wanted || fold(content).includes(wanted) !== inverted;
}

async function* entriesOf(
  { context, mask }: Tree,
  pod: KubeObject,
  query: LogQuery,
  signal: AbortSignal,
): AsyncIterable<LogEntry> {
  const { name: podName = "", namespace = "" } = pod.metadata;
  const { follow, previous, tailLines, sinceSeconds, untilTime } = query;
  const container = containerOf(pod, query);
  const range = { tailLines: tailLines || undefined, sinceSeconds: sinceSeconds || undefined };
  const options = { container, follow, previous, ...range, timestamps: true, signal };
  const passes = lineFilter(query);
  try {
    for await (const line of context.cluster.logs(namespace, podName, options)) {
      const [, timeStampStr, text = line] = /^(\d{4}-\S+) (.*)$/s.exec(line) ?? [];
      if (untilTime && Date.parse(timeStampStr ?? "") > Date.parse(untilTime)) return;
      // Masked first, or the filter would tell what was hidden.
      const content = mask.text(text);
      if (passes(content))
        yield { content, timeStamp: timeStampStr?.replace(/\.\d+/, ""), timeStampStr, podName, last: false };
    }
  } catch (error) {
    // A pod that has not started, or has just gone, is no reason to withhold the others' lines.
    if (!isStatus(error, 400, 404)) throw error;
    yield { content: mask.text(error.message), podName, last: false };
  }
}

/** Reads each pod that starts, and each container that restarts, from its first line. It ends when no more can come. */
async function followNewPods(
  first: Tree,
  query: LogQuery,
  { signal, check }: { signal: AbortSignal; check: () => void },
  read: (tree: Tree, pod: KubeObject, query: LogQuery) => Promise<void>,
): Promise<void> {
  const most = setting(first.context.settings.data, "server.maxPodLogsToRender");
  const open = new Set<Promise<void>>();
  const failure = new AbortController();
  const stopped = AbortSignal.any([signal, failure.signal]);
  const seen = new Set<string>();
  const start = (tree: Tree, pod: KubeObject, range: LogQuery): void => {
    seen.add(runOf(pod, query) ?? "");
    const reading: Promise<void> = read(tree, pod, range)
      .catch((error: unknown) => failure.abort(error))
      .finally(() => open.delete(reading));
    open.add(reading);
  };
  for (const pod of podsFor(first, query)) start(first, pod, query);
  for (let tree = first; !stopped.aborted; tree = await tree.again()) {
    check();
    const objects = below(tree, topsFor(tree, query));
    const waiting = objects.filter(
      (object) => isPod(object) && runOf(object, query) && !seen.has(runOf(object, query) ?? ""),
    );
    const room = most - open.size;
    for (const pod of waiting.slice(0, room))
      start(tree, pod, { ...query, tailLines: undefined, sinceSeconds: undefined });
    if (waiting.length <= room && !objects.some(mayLogMore)) break;
    await sleep(LOOK_FOR_PODS_MS, stopped);
    if (stopped.aborted) break;
  }
  if (!stopped.aborted) await Promise.all(open);
  stopped.throwIfAborted();
}

/**
 * Each pod's lines keep their order, and those of several pods mix as they arrive. `check` throws once the reader may
 * have no more. The tree is held until the last line, since its cluster's client may close with it.
 */
export function logsOf(
  withTree: (use: (tree: Tree) => Promise<void>) => Promise<void>,
  query: LogQuery,
  { signal: outer, check }: { signal: AbortSignal; check: () => void },
): Promise<AsyncIterable<LogEntry>> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const merged = new PassThrough({ objectMode: true }).on("close", () => stopping.abort());
  // A reader gets the error from the iterator, and there may be none yet.
  merged.on("error", () => {});
  setMaxListeners(0, signal, merged);
  outer.addEventListener("abort", () => stopping.abort(), { signal });
  if (outer.aborted) stopping.abort();
  const pump = async (entries: AsyncIterable<LogEntry>): Promise<void> => {
    for await (const entry of entries) {
      check();
      if (!merged.write(entry)) await once(merged, "drain", { signal });
    }
  };
  return new Promise((resolve, reject) => {
    withTree(async (tree) => {
      const pods = podsFor(tree, query);
      resolve(merged);
      const read = (from: Tree, pod: KubeObject, range: LogQuery): Promise<void> =>
        pump(entriesOf(from, pod, range, signal));
      const isOpenEnded = query.follow && !query.previous && !query.untilTime && wantedBy(query).kind !== "Pod";
      if (isOpenEnded) await followNewPods(tree, query, { signal, check }, read);
      else await Promise.all(pods.map((pod) => read(tree, pod, query)));
    }).then(
      () =>
        merged.end({
          content: "",
          timeStamp: timestamp(Date.now()),
          timeStampStr: new Date().toISOString(),
          last: true,
        }),
      (error: Error) => {
        reject(error);
        return signal.aborted ? merged.end() : merged.destroy(error);
      },
    );
  });
}
