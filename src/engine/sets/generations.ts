import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { membershipViolation } from "../../access/index.ts";
import type { Generation, GeneratorInputs, GitQuestion, KnownCluster } from "../../appset/index.ts";
import { dataOf, findProject, type Home, knownClusters, requireProject, verifiedRevision } from "../../home/index.ts";
import {
  ANNOTATION,
  type Application,
  applicationKey,
  type ApplicationSet,
  hashJson,
  isMarked,
  jsonEqual,
  type KubeObject,
  markedValues,
  secretFinder,
  TercetError,
  withMarks,
} from "../../model/index.ts";
import { remembered, timeSlices } from "../../platform/index.ts";
import type { Sources } from "../../source/index.ts";
import type { SetReading } from "./reading.ts";

export interface SetGeneration extends Generation {
  /** What its Git generators have read. */
  readonly commits: readonly (GitQuestion & { readonly commit: string })[];
}

interface Answer {
  readonly askedAt: number;
  readonly value: Promise<unknown>;
  hasFailed?: boolean;
}

interface Memory {
  readonly inTurn: LimitFunction;
  /** By their questions. They outlast another generator's failure, so that a retry spares the host's rate limit. */
  answers: Map<string, Answer>;
  last?: { readonly spec: unknown; readonly home: Home; readonly generation: SetGeneration };
}

function clustersOf(home: Home): KnownCluster[] {
  return knownClusters(home).map(({ name, server, project = "", secret }) => {
    if (!secret) return { name, server, project };
    // kubectl's record of a Secret holds its credentials.
    const { [ANNOTATION.lastApplied]: _, ...annotations } = secret.metadata.annotations ?? {};
    const metadata = { labels: secret.metadata.labels, annotations };
    const written = dataOf(secret).server ?? "";
    return { name, server: written.includes("@") ? server : written, project, metadata };
  });
}

/** A parent application may have put decrypted values into a set, and they stay masked in what that generates. */
function withMarksOf(set: ApplicationSet, generated: Generation["applications"]): Generation["applications"] {
  if (!isMarked(set)) return generated;
  const finder = secretFinder(markedValues([set]));
  return generated.map((each) => ({
    ...each,
    application: withMarks(each.application as KubeObject, finder) as Application,
  }));
}

/** A set in a tenant's namespace must not read with the credentials of a project that does not take that namespace. */
function refuseForeignProject(home: Home, { metadata }: ApplicationSet, name: string): void {
  const project = findProject(home, name);
  const placement = { application: { metadata } as Application, homeNamespace: home.namespace };
  const violation = project && membershipViolation(project, placement);
  if (violation && home.repositories.secrets.some((secret) => dataOf(secret).project === name))
    throw new TercetError(violation, { code: "not-permitted" });
}

/** Generates the Applications of sets. A set whose inputs are all as before gives the very same result, at no cost. */
export class Generations {
  readonly #sources: Sources;
  readonly #memories = new LRUCache<string, Memory>({ maxSize: 10_000, sizeCalculation: () => 1 });

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** It throws a `GenerationError`. The set needs its namespace. */
  of(set: ApplicationSet, reading: SetReading): Promise<SetGeneration> {
    const key = this.#keyOf(set);
    const memory: Memory = this.#memories.get(key) ?? { inTurn: pLimit(1), answers: new Map() };
    this.#memories.set(key, memory);
    return memory.inTurn(async () => {
      const { last } = memory;
      if (last && (await this.#holds(memory, set, reading))) return last.generation;
      memory.last = undefined;
      const generation = await this.#generate(set, reading, memory);
      memory.last = { spec: set.spec, home: reading.home, generation };
      return generation;
    });
  }

  forget(set: ApplicationSet): void {
    this.#memories.delete(this.#keyOf(set));
  }

  /** A set as Git declares it has no uid, and is remembered apart from the stored one. */
  #keyOf(set: ApplicationSet): string {
    return `${applicationKey(set)} ${set.metadata.uid ?? ""}`;
  }

  async #holds({ last, answers }: Memory, set: ApplicationSet, reading: SetReading): Promise<boolean> {
    const { home, notBefore, outsideNotBefore = notBefore } = reading;
    if (last?.home !== home || !jsonEqual(last.spec, set.spec)) return false;
    if ([...answers.values()].some(({ askedAt }) => askedAt < outsideNotBefore)) return false;
    const stays = async (read: SetGeneration["commits"][number]): Promise<boolean> =>
      read.commit === (await this.#resolve(read, reading).catch(() => undefined));
    return (await Promise.all(last.generation.commits.map(stays))).every(Boolean);
  }

  async #resolve(question: GitQuestion, reading: SetReading): Promise<string> {
    const { repoURL: url, revision, project } = question;
    const { home, notBefore } = reading;
    // Where no project can be read, none applies.
    const isBound = home.projects.length > 0 && !project.includes("{{");
    if (isBound) requireProject(home, project);
    return (
      (await reading.revisionOf?.(question)) ??
      verifiedRevision(home, this.#sources, { project, url, revision, notBefore })
    );
  }

  async #generate(set: ApplicationSet, reading: SetReading, memory: Memory): Promise<SetGeneration> {
    const { home, notBefore, outsideNotBefore = notBefore } = reading;
    const { settings, repositories } = home;
    const commits: SetGeneration["commits"][number][] = [];
    const opened = new Map<string, ReturnType<GeneratorInputs["git"]>>();
    const open: GeneratorInputs["git"] = async (question) => {
      const given = await reading.filesOf?.(question);
      if (given) return given;
      refuseForeignProject(home, set, question.project);
      const commit = await this.#resolve(question, reading);
      commits.push({ ...question, commit });
      const lookup = { project: question.project, settings, repositories, notBefore };
      const tree = await this.#sources.repository(lookup, question.repoURL).tree(commit, question);
      return { revision: commit, list: (directory) => tree.list(directory), read: (paths) => tree.read(paths) };
    };
    const used = new Map<string, Answer>();
    const outside = <T>(question: unknown, ask: (module: typeof import("./outside.ts")) => Promise<T>): Promise<T> => {
      const id = hashJson([question, set.spec.goTemplate]);
      const kept = memory.answers.get(id);
      // A failure is asked about again with each retry, and not with each pass.
      const oldest = kept?.hasFailed ? Math.max(notBefore, outsideNotBefore) : outsideNotBefore;
      const answer: Answer =
        used.get(id) ??
        (kept && kept.askedAt >= oldest ? kept : { askedAt: Date.now(), value: import("./outside.ts").then(ask) });
      answer.value.catch(() => (answer.hasFailed = true));
      used.set(id, answer);
      memory.answers.set(id, answer);
      return answer.value as Promise<T>;
    };
    let clusters: KnownCluster[] | undefined;
    const { generate } = await import("../../appset/index.ts");
    const generation = await generate(set, {
      settings,
      world: { now: Date.now, random: randomBytes },
      pause: timeSlices(),
      clusters: () => (clusters ??= clustersOf(home)),
      git: (question) => remembered(opened, JSON.stringify(question), () => open(question)),
      decisions: (configMap) => outside(configMap, ({ readDecisions }) => readDecisions(configMap, reading)),
      ask: (question) => outside(question, ({ askHost }) => askHost(question, set, reading)),
    });
    memory.answers = used;
    return { ...generation, applications: withMarksOf(set, generation.applications), commits };
  }
}
