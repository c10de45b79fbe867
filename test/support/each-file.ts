// Runs before each test file. The files of one worker share a process, so each starts from the first environment.
import { vi } from "vitest";

const worker = globalThis as { firstEnv?: NodeJS.ProcessEnv };

vi.useRealTimers().unstubAllEnvs().unstubAllGlobals();
worker.firstEnv ??= { ...process.env };
for (const name of Object.keys(process.env)) if (!(name in worker.firstEnv)) delete process.env[name];
Object.assign(process.env, worker.firstEnv);
