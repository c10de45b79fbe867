import type { SyncView } from "../model/index.ts";
import { sleep } from "../platform/index.ts";
import { labelled, prose, type Style } from "../views/index.ts";

/** Where the tour is shown. */
export interface Screen {
  readonly style: Style;
  /** Whether someone reads along, and needs time for that. */
  readonly paced: boolean;
  write(text: string): void;
  showSync(): Promise<{ update(view: () => SyncView): void; close(last?: SyncView): void }>;
}

const MS_PER_WORD = 45;

export class Narrator {
  readonly screen: Screen;
  readonly #signal: AbortSignal;
  #scenes = 0;

  constructor(screen: Screen, signal: AbortSignal) {
    this.screen = screen;
    this.#signal = signal;
  }

  heading(text: string): Promise<void> {
    return this.#print(["", this.screen.style.colors.bold(text)]);
  }

  scene(title: string): Promise<void> {
    return this.heading(`${++this.#scenes}. ${title}`);
  }

  say(text: string): Promise<void> {
    return this.#print(prose(text, this.screen.style));
  }

  /** Something that the cluster has just confirmed. */
  confirm(text: string): Promise<void> {
    return this.#print(labelled("✓ ", "green", text, this.screen.style));
  }

  /** What Tercet itself says, set off by a bar. `format` gets the room that is left. */
  quote(format: (style: Style) => string): Promise<void> {
    const { style } = this.screen;
    const lines = format({ ...style, width: style.width - 2 })
      .trimEnd()
      .split("\n");
    return this.#print(lines.map((line) => `${style.colors.dim("│")} ${line}`.trimEnd()));
  }

  /** Each stands whole on its line, to be copied. */
  commands(...lines: readonly string[]): void {
    this.screen.write(lines.map((line) => `  ${this.screen.style.colors.cyan(line)}\n`).join(""));
  }

  async #print(lines: readonly string[]): Promise<void> {
    this.#signal.throwIfAborted();
    const text = `${lines.join("\n")}\n`;
    this.screen.write(text);
    if (this.screen.paced) await sleep(text.split(/\s+/).length * MS_PER_WORD, this.#signal);
  }
}
