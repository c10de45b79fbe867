import { once, setMaxListeners } from "node:events";
import { PassThrough } from "node:stream";
import { type LogEntry, type LogQuery, RequestRefused } from "../../api/index.ts";
import { isStatus } from "../../cluster/index.ts";
import { annotationOf, type KubeObject, keyOf, setting, stringAt } from "../../model/index.ts";
import { matches } from "../applications/compared.ts";
import { isPod } from "./nodes.ts";
import { below, outsideTree, type Tree } from "./tree.ts";

function podsFor(tree: Tree, query: LogQuery): KubeObject[] {
  const wanted = query.podName ? { kind: "Pod", namespace: query.namespace, resourceName: query.podName } : query;
  const tops = tree.objects.filter((object) => matches(keyOf(object), wanted));
  if (tops.length === 0 && wanted.resourceName)
    throw outsideTree(tree, `${wanted.kind ?? ""} ${wanted.resourceName}`.trim());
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
  const container =
    query.container ||
    annotationOf(pod, "kubectl.kubernetes.io/default-container") ||
    stringAt(pod, "spec", "containers", 0, "name");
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
      await Promise.all(pods.map((pod) => pump(entriesOf(tree, pod, query, signal))));
    }).then(
      () => merged.end({ content: "", last: true }),
      (error: Error) => {
        reject(error);
        return signal.aborted ? merged.end() : merged.destroy(error);
      },
    );
  });
}
