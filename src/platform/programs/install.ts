import { rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, TercetError } from "../../model/index.ts";
import { runProgram } from "../process/run.ts";
import { findProgram, isExecutable, locate, newPrefix, programsFolder, publish, sweepStore } from "./cache.ts";
import { fileOf, pinnedProgram, type Program, type ProgramName, type Target, targetOf } from "./catalog.ts";
import { downloadRelease } from "./download.ts";

export type OnProgress = (message: string) => void;

const INSTALL_TIMEOUT_MS = 30 * 60_000;
const REMINDER_MS = 10_000;

/** The programs that are wanted from one package. */
type Batch = readonly [Program, ...Program[]];

interface Installer {
  readonly from: string;
  install(prefix: string, signal: AbortSignal): Promise<void>;
}

function fromConda([program]: Batch): Installer | undefined {
  const conda = findProgram("micromamba") ?? findProgram("mamba") ?? findProgram("conda");
  if (!conda) return undefined;
  const install = async (prefix: string, signal: AbortSignal): Promise<void> => {
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
    const result = await runProgram(conda, [...args, `${program.package}=${program.version}`], {
      // The user's proxies, certificates and mirrors apply, but conda is asked to leave their list of environments alone.
      env: { ...process.env, CONDA_REGISTER_ENVS: "false", MAMBA_REGISTER_ENVS: "false" },
      timeoutMs: INSTALL_TIMEOUT_MS,
      signal,
    });
    if (result.ended === "exit" && result.code === 0) return;
    throw new TercetError(`${conda} failed: ${result.stderr.trim().slice(-1000) || result.ended}`);
  };
  return { from: "conda-forge", install };
}

function fromMakers(batch: Batch, target: Target): Installer | undefined {
  if (!batch.every((program) => program.release?.(target))) return undefined;
  const install = async (prefix: string, signal: AbortSignal): Promise<void> => {
    for (const program of batch) {
      const release = program.release?.(target);
      if (release) await downloadRelease(release, join(prefix, "bin", fileOf(program)), signal);
    }
  };
  return { from: "the makers' release", install };
}

async function installWith(installer: Installer, batch: Batch, signal?: AbortSignal): Promise<void> {
  const prefix = await newPrefix(batch[0]);
  const deadline = AbortSignal.timeout(INSTALL_TIMEOUT_MS);
  try {
    await installer.install(prefix, signal ? AbortSignal.any([signal, deadline]) : deadline);
    const absent = batch.find((program) => !isExecutable(join(prefix, "bin", fileOf(program))));
    if (absent) throw new TercetError(`the package has no bin/${fileOf(absent)}`);
  } catch (error) {
    await rm(prefix, { recursive: true, force: true, maxRetries: 5 });
    throw error;
  }
  await publish(prefix, batch);
}

async function installBatch(batch: Batch, onProgress: OnProgress, signal?: AbortSignal): Promise<void> {
  const what = `${batch.map(({ name }) => name).join(" and ")} ${batch[0].version}`;
  const target = targetOf(process.platform, process.arch);
  if (!target) {
    throw new TercetError(
      `Cannot install ${what} on ${process.platform}/${process.arch}: builds exist for Linux and macOS on x64 and arm64. On Windows, use WSL 2; elsewhere, put your own build on PATH.`,
    );
  }
  const failures: string[] = [];
  for (const installer of [fromConda(batch), fromMakers(batch, target)].filter((found) => found !== undefined)) {
    onProgress(`Installing ${what} from ${installer.from}`);
    let waited = 0;
    const remind = (): void => onProgress(`Still installing ${what} (${(++waited * REMINDER_MS) / 1000} s)`);
    const reminder = setInterval(remind, REMINDER_MS);
    try {
      await installWith(installer, batch, signal);
      return await sweepStore();
    } catch (error) {
      signal?.throwIfAborted();
      failures.push(`From ${installer.from}: ${messageOf(error)}`);
    } finally {
      clearInterval(reminder);
    }
  }
  const causes = failures.join("\n") || `There is no download for ${target.os}/${target.arch}. Install micromamba.`;
  throw new TercetError(`Cannot install ${what} into ${programsFolder()}.\n${causes}\nA copy on PATH also works.`);
}

/** Finds each program or installs it into the cache. Takes pinned names, and any other conda-forge package. */
export async function ensurePrograms<Name extends string>(
  wanted: readonly ((Name & ProgramName) | Program<Name>)[],
  onProgress: OnProgress = () => {},
  signal?: AbortSignal,
): Promise<Record<Name, string>> {
  const programs = wanted.map((entry): Program => (typeof entry === "string" ? pinnedProgram(entry) : entry));
  for (const program of programs) {
    signal?.throwIfAborted();
    if (locate(program)) continue;
    const siblings = programs.filter(
      (other) => other.name !== program.name && other.package === program.package && other.version === program.version,
    );
    await installBatch([program, ...siblings.filter((other) => !locate(other))], onProgress, signal);
  }
  return Object.fromEntries(programs.map((program) => [program.name, locate(program)])) as Record<Name, string>;
}
