import { printableLines, type TaskView } from "../../model/index.ts";
import { isQuiet, type ShownSync, taskName, taskNote, waveName } from "./tree.ts";

/** Messages that say no more than the tasks' own lines. */
const ROUTINE = new Set(["", "starting", "syncing", "checking with the server"]);

const isBlocked = ({ waves }: ShownSync): boolean => waves.some(({ tasks }) => tasks.some(({ waitsFor }) => waitsFor));

/** A sync's progress as a log, with one line for each change. */
export class SyncLog {
  #attempt = 0;
  #message = "";
  /** For each task, what has been said of it in this attempt. */
  #told = new Map<string, Set<string>>();

  /** The lines that are new in this view. A sync that has ended tells its message as its result instead. */
  news(view: ShownSync, { ended = false } = {}): string[] {
    if (view.attempt !== this.#attempt) [this.#attempt, this.#told] = [view.attempt, new Map()];
    const lines = view.waves.flatMap((wave) =>
      wave.tasks.flatMap((task) => {
        const subject = `${waveName(wave)}: ${taskName(task)}`;
        return this.#taskNews(subject, task).map((note) => `${subject} ${note}`);
      }),
    );
    const isNew = view.message !== this.#message;
    this.#message = view.message;
    const isToldByTasks = ROUTINE.has(view.message) || isBlocked(view);
    return isNew && !ended && !isToldByTasks ? [...lines, ...printableLines(view.message)] : lines;
  }

  #taskNews(subject: string, task: TaskView): string[] {
    if (task.state === "pending") return [];
    const told = this.#told.get(subject) ?? new Set();
    this.#told.set(subject, told);
    const hasWaited = [...told].some((note) => note.startsWith("waiting"));
    const isReady = task.state === "succeeded" && hasWaited && task.action !== "hook";
    const notes = isReady ? [task.action === "prune" ? "is gone" : "is ready"] : isQuiet(task) ? [] : [taskNote(task)];
    const fresh = notes.filter((note) => !told.has(note));
    for (const note of fresh) told.add(note);
    return fresh;
  }
}
