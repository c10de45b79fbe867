import { isAtWork, printableLines, type SyncView, type TaskView } from "../../model/index.ts";
import { isQuiet, taskName, taskNote, waveName } from "./tree.ts";

const isBlocked = ({ waves }: SyncView): boolean => waves.some(({ tasks }) => tasks.some(({ waitsFor }) => waitsFor));

/** A sync's progress as a log, with one line for each change. */
export class SyncLog {
  #attempt = 0;
  #message = "";
  /** For each task, what has been said of it in this attempt. */
  #told = new Map<string, { notes: Set<string>; hasWaited: boolean }>();

  /** The lines that are new in this view. A sync that has ended tells its message as its result instead. */
  news(view: SyncView, { ended = false } = {}): string[] {
    if (view.attempt !== this.#attempt) [this.#attempt, this.#told] = [view.attempt, new Map()];
    const lines = view.waves.flatMap((wave) =>
      wave.tasks.flatMap((task) => {
        const subject = `${waveName(wave)}: ${taskName(task)}`;
        return this.#taskNews(subject, task).map((note) => `${subject} ${note}`);
      }),
    );
    const isNew = view.message !== this.#message;
    this.#message = view.message;
    const isToldByTasks = isAtWork(view.message) || isBlocked(view);
    return isNew && !ended && !isToldByTasks ? [...lines, ...printableLines(view.message)] : lines;
  }

  #taskNews(subject: string, task: TaskView): string[] {
    if (task.state === "pending") return [];
    const told = this.#told.get(subject) ?? { notes: new Set(), hasWaited: false };
    this.#told.set(subject, told);
    const isReady = task.state === "succeeded" && told.hasWaited && task.action !== "hook";
    told.hasWaited ||= Boolean(task.waitsFor);
    const notes = isReady ? [task.action === "prune" ? "is gone" : "is ready"] : isQuiet(task) ? [] : [taskNote(task)];
    const fresh = notes.filter((note) => !told.notes.has(note));
    for (const note of fresh) told.notes.add(note);
    return fresh;
  }
}
