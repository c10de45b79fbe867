import { formatDuration, printableLines, type SyncView, type TaskView, type WaveView } from "../../model/index.ts";
import { counted } from "../counting.ts";
import { type Color, clip, nameOf, type Style, widthOf } from "../text.ts";

export const waveName = ({ phase, wave }: WaveView): string => (wave === undefined ? phase : `${phase} wave ${wave}`);
export const taskName = (task: TaskView): string => `${task.action === "hook" ? "hook " : ""}${nameOf(task)}`;

const PLANNED = {
  create: ["+", "green", "create"],
  update: ["~", "yellow", "update"],
  hook: [">", "cyan", "run"],
  prune: ["-", "red", "prune"],
  keep: ["=", "dim", "keep"],
  none: [" ", "dim", "unchanged"],
} as const;

const DONE = {
  create: "created",
  update: "updated",
  hook: "started",
  prune: "pruned",
  keep: "kept",
  none: "unchanged",
};

/** How far a task has come, in a few words. */
export function taskNote({ action, state, message, waitsFor }: TaskView): string {
  const firstLine = (text: string): string => printableLines(text)[0] ?? "";
  if (state === "failed") return `failed: ${firstLine(message ?? "")}`;
  if (waitsFor) return `waiting: ${firstLine(waitsFor)}`;
  if (action === "keep") return firstLine(message ?? "not pruned");
  if (state === "pending") return PLANNED[action][2];
  return action === "hook" && state === "succeeded" ? "succeeded" : DONE[action];
}

/** An object in sync is worth a line only while it holds the sync up. */
export const isQuiet = ({ action, state, waitsFor }: TaskView): boolean =>
  action === "none" && state !== "failed" && !waitsFor;

const hasStarted = ({ tasks }: WaveView): boolean => tasks.some(({ state }) => state !== "pending");

/** The plan of a dry run: phases, waves and tasks. */
export function syncPlanText({ waves }: SyncView, { colors }: Style): string[] {
  return waves.flatMap((wave) => {
    const shown = wave.tasks.filter((task) => !isQuiet(task));
    const lines = shown.map((task) => {
      const [sign, color, verb] = PLANNED[task.action];
      const note = task.state === "failed" ? colors.red("refused") : task.action === "keep" ? taskNote(task) : "";
      return `  ${colors[color](`${sign} ${verb.padEnd(6)}`)}  ${taskName(task)}${note && `  ${note}`}`;
    });
    const quiet = wave.tasks.length - shown.length;
    return [
      colors.bold(waveName(wave)) + (wave.phase === "SyncFail" ? colors.dim("  only if the sync fails") : ""),
      ...lines,
      ...(quiet > 0 ? [colors.dim(`    ${counted(quiet, "object")} unchanged`)] : []),
    ];
  });
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;

interface Row {
  /** When the screen is too low, the rows of the highest rank go first. */
  readonly rank: number;
  readonly draw: () => string;
}

function taskRow(task: TaskView, { colors, width }: Style, spinner: string): Row {
  const marks: Record<TaskView["state"], [string, Color, number]> = {
    failed: ["✗", "red", 1],
    waiting: [spinner, "cyan", task.waitsFor ? 2 : 3],
    written: ["✓", "green", 5],
    succeeded: ["✓", "green", 5],
    pending: ["·", "dim", 6],
  };
  const [mark, color, rank] = task.action === "keep" ? (["=", "dim", 6] as const) : marks[task.state];
  const draw = (): string => {
    const name = clip(taskName(task), width - 4);
    const room = width - widthOf(name) - 6;
    const note = room > 3 ? `  ${colors[task.state === "failed" ? "red" : "dim"](clip(taskNote(task), room))}` : "";
    return `  ${colors[color](mark)} ${task.state === "pending" ? colors.dim(name) : name}${note}`;
  };
  return { rank, draw };
}

function waveRows(wave: WaveView, style: Style, spinner: string): Row[] {
  const { colors } = style;
  const shown = wave.tasks.filter((task) => !isQuiet(task));
  const rows = shown.map((task) => taskRow(task, style, spinner));
  const done = wave.tasks.filter(({ state }) => state === "succeeded" || state === "written").length;
  const quiet = wave.tasks.length - shown.length;
  const counts = `${done}/${wave.tasks.length}${quiet > 0 ? `, ${quiet} unchanged` : ""}`;
  const name = waveName(wave);
  const draw = (): string => `${colors.bold(name)}  ${colors.dim(clip(counts, style.width - name.length - 2))}`;
  return [{ rank: rows.some(({ rank }) => rank <= 3) ? 0 : 4, draw }, ...rows];
}

/** What the sync as a whole is doing, unless the tasks' own rows say it. */
function statusOf({ waves, message, retryAt, attempt }: SyncView, now: number): string {
  if (retryAt !== undefined) {
    const left = Math.max(1, Math.ceil((retryAt - now) / 1000)) * 1000;
    return `Attempt ${attempt + 1} failed. The next starts in ${formatDuration(left)}.`;
  }
  const blocked = waves.find(({ tasks }) => tasks.some(({ waitsFor }) => waitsFor));
  const text = blocked ? `waiting for ${waveName(blocked)}` : printableLines(message).join(" ");
  return attempt > 0 ? `Attempt ${attempt + 1}: ${text}` : text;
}

/** The tree of a sync, in at most `height` lines that fit the width. With `now` it is one that still runs. */
export function syncTree(view: SyncView, style: Style, { height, now }: { height: number; now?: number }): string[] {
  const spinner = now === undefined ? "·" : (SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length] ?? "");
  const rows = view.waves
    .filter((wave) => wave.phase !== "SyncFail" || hasStarted(wave))
    .flatMap((wave) => waveRows(wave, style, spinner));
  const { cyan, dim } = style.colors;
  const status = now === undefined ? [] : [`${cyan(spinner)} ${clip(statusOf(view, now), style.width - 2)}`];
  const room = height - status.length;
  if (rows.length <= room) return [...rows.map(({ draw }) => draw()), ...status];
  const kept = new Set([...rows].sort((a, b) => a.rank - b.rank).slice(0, Math.max(0, room - 1)));
  const lines = rows.flatMap((row) => (kept.has(row) ? row.draw() : []));
  return [...lines, dim(`  … and ${rows.length - kept.size} more`), ...status];
}
