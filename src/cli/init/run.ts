import { existsSync } from "node:fs";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Application, messageOf, TercetError, toYaml } from "../../model/index.ts";
import { shellQuoted } from "../../platform/index.ts";
import { readCheckout, sameRepository } from "../../source/index.ts";
import { specWith } from "../app/spec.ts";
import { ask } from "../ask.ts";
import { note, warn } from "../output/terminal.ts";
import { type Answerer, checkDraft, draftApplication, type InitFlags } from "./draft.ts";

const CHOOSES_A_TOOL = /^(?:Chart\.yaml|kustomization\.ya?ml|Kustomization)$/;

const answerer =
  (asks: boolean): Answerer =>
  async (question, suggested, flag) => {
    const missing = `Nothing here suggests the ${question.replace(/^./, (first) => first.toLowerCase())}. Give ${flag}.`;
    const typed = asks ? await ask(`${question}${suggested ? ` [${suggested}]` : ""}: `, missing) : "";
    const answer = typed.trim() || suggested;
    if (!answer) throw new TercetError(missing);
    return answer;
  };

/** An Application that lies among its own plain manifests would deploy itself. */
async function fittedTo(root: string, application: Application, file: string): Promise<Application> {
  const { path = ".", directory, helm, kustomize } = application.spec.source ?? {};
  const names = await readdir(join(root, path)).catch(() => undefined);
  if (!names) warn(`This checkout has no folder ${path}. The path counts from the repository's root.`);
  if (file === "-" || helm || kustomize || names?.some((name) => CHOOSES_A_TOOL.test(name))) return application;
  const inside = relative(join(root, path), resolve(file));
  if (inside.split("/")[0] === ".." || (inside.includes("/") && !directory?.recurse)) return application;
  if (directory?.exclude) {
    warn(`${file} lies in the folder that it deploys. Unless --directory-exclude covers it, it will deploy itself.`);
    return application;
  }
  note(`${file} lies in the folder that it deploys, so directory.exclude leaves it out.`);
  return { ...application, spec: specWith(application.spec, { directoryExclude: inside }) };
}

export async function init(name: string | undefined, flags: InitFlags): Promise<void> {
  const { file, force } = flags;
  const taken = `${file} exists already. Choose another file with -f, or overwrite it with --force.`;
  if (file !== "-" && !force && existsSync(file)) throw new TercetError(taken);
  const found = await readCheckout(".");
  const checkout = found && { ...found, remote: found.remote ?? pathToFileURL(found.root).href };
  const draft = await draftApplication(name, flags, checkout, answerer(process.stdin.isTTY && !flags.yes));
  for (const warning of checkDraft(draft)) warn(warning);
  const { repoURL = "" } = draft.spec.source ?? {};
  const isHere = checkout && sameRepository(repoURL, checkout.remote);
  const text = toYaml(isHere ? await fittedTo(checkout.root, draft, file) : draft);
  if (repoURL.startsWith("file:")) {
    note("The repository is a folder of this machine. A controller reads it only with --allow-local-repos.");
  }
  if (file === "-") return void process.stdout.write(text);
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: force ? "w" : "wx" });
  } catch (error) {
    throw new TercetError(`Cannot write ${file}: ${messageOf(error)}`);
  }
  process.stdout.write(`Wrote ${file}.\nNext: tercet diff -f ${shellQuoted(file)}\n`);
}
