import { posix } from "node:path";
import { type Limits, TercetError } from "../../../model/index.ts";
import { readArchive, type Unpacked } from "../../archive.ts";

const DEEPEST_ARCHIVE = 10;
export const SUBCHART_ARCHIVE = /(?:^|\/)charts\/[^/]+\.tgz$/;

/** Helm takes a backslash in an archive for a slash. */
export const pathIn = (archive: string, entry: string): string =>
  posix.join(archive, entry.replaceAll("\\", "/")).replace(/\/$/, "");

export function checkDepth(archive: string, depth: number): void {
  if (depth > DEEPEST_ARCHIVE)
    throw new TercetError(`${archive}: charts are nested more than ${DEEPEST_ARCHIVE} deep.`);
}

/** Template functions whose result varies from run to run, with `keys` and `values`, which have no fixed order. */
const VARYING =
  /\b(?:rand[A-Z]\w+|uuidv4|gen(?:CA|PrivateKey|SelfSignedCert|SignedCert)\w*|htpasswd|bcrypt|encryptAES|shuffle)\b|(?:\{\{-?|[(|=]|\b(?:range|with))\s*(?:now|ago|keys|values)\b|\bnow\.[A-Z]|\bnow\s*(?:[|)]|-?\}\})/;

export const mayVary = (text: string): boolean => VARYING.test(text);

/** What the text of a chart and its dependencies shows before Helm runs. */
export class ChartSurvey {
  usesCapabilities = false;
  mayVary = false;
  readonly #limits: Limits;
  readonly #unpacked: Unpacked = { bytes: 0, entries: 0 };

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Any text counts, since a chart can pass a value or a file to `tpl`. */
  addText(text: string): void {
    this.usesCapabilities ||= text.includes("Capabilities");
    this.mayVary ||= mayVary(text);
  }

  async addFile(name: string, content: Buffer, depth = 0): Promise<void> {
    if (SUBCHART_ARCHIVE.test(name)) {
      checkDepth(name, depth);
      for await (const entry of readArchive(content, name, this.#limits, this.#unpacked)) {
        if (entry.type === "file") await this.addFile(pathIn(name, entry.path), entry.content, depth + 1);
      }
      return;
    }
    this.addText(content.toString("latin1"));
  }
}
