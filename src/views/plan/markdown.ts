import { type MergePlan, type PlannedApplication, type PlannedResource, printable } from "../../model/index.ts";
import { patchLines } from "../diff/markdown.ts";
import { details, escaped, fenced, MOST_CHARACTERS } from "../markdown.ts";
import {
  DRIFT_HEADING,
  fateWords,
  gravestFirst,
  hookLine,
  isGrave,
  mergeWords,
  notesOf,
  plannedCounts,
  plannedFate,
  planSummary,
  standingOf,
} from "./parts.ts";
import { counted } from "../counting.ts";
import { nameOf, prose, spaced, styleOf } from "../text.ts";

/** In the order in which they get room. */
const RANKS = ["alarm", "overview", "refusal", "fields", "drift", "manifest"] as const;

interface Block {
  readonly rank: (typeof RANKS)[number];
  readonly application: PlannedApplication;
  readonly text: string;
}

const MOST_ROWS = 40;
const NOTICE_ROOM = 600;
/** With more objects than this, all start collapsed. */
const MOST_OPEN = 5;
const WRAPPED = styleOf({ width: 100 });

const code = (text: string): string => `<code>${escaped(text)}</code>`;
const objectLine = (resource: PlannedResource): string =>
  `${plannedFate(resource).sign} ${nameOf(resource)} ${fateWords(resource)}${resource.blocker ? `: ${printable(resource.blocker.why)}` : ""}`;
const marked = (sign: string, text: string): string[] => prose(text, WRAPPED).map((line) => `${sign} ${line}`);

function overview(application: PlannedApplication): string {
  const { name, parent, sync, error, changes, drift, hooks } = application;
  const graveDrift = gravestFirst(drift).filter(isGrave);
  const sorted = gravestFirst(changes);
  // A fence is cut at its end.
  const lines = [
    ...(sync ? marked("#", sync) : []),
    ...(error ? marked("!", error) : []),
    ...sorted.filter(isGrave).map(objectLine),
    ...graveDrift.map((each) => `${objectLine(each)}, also without the merge`),
    ...hooks.map((hook) => `# ${hookLine(hook)}`),
    ...sorted.filter((each) => !isGrave(each)).map(objectLine),
    ...notesOf(application).flatMap((note) => marked("#", `Warning: ${note}`)),
  ];
  return `#### ${code(name)}: ${standingOf(application)}${parent ? `, through ${code(parent)}` : ""}\n\n${fenced("diff", lines)}`;
}

function blocksOf(application: PlannedApplication, open: boolean): Block[] {
  const { error, changes, drift } = application;
  const objects = gravestFirst(changes).flatMap((resource): Block[] => {
    const lines = patchLines(resource);
    const rank = isGrave(resource) ? "refusal" : resource.action === "create" ? "manifest" : "fields";
    const isOpen = rank === "refusal" || (open && rank === "fields");
    const text = details(`${code(nameOf(resource))} ${fateWords(resource)}`, fenced("diff", lines), isOpen);
    return lines.length > 0 ? [{ rank, application, text }] : [];
  });
  const pending = spaced(
    gravestFirst(drift).map((each) => [
      `# ${nameOf(each)} ${fateWords(each)}`,
      ...patchLines({ ...each, manifest: undefined }),
    ]),
  );
  const text = details(`${DRIFT_HEADING}: ${plannedCounts(drift)}`, fenced("diff", pending), false);
  const isAlarming = error !== undefined || [...changes, ...drift].some(isGrave);
  return [
    { rank: isAlarming ? "alarm" : "overview", application, text: overview(application) },
    ...objects,
    ...(drift.length > 0 ? [{ rank: "drift" as const, application, text }] : []),
  ];
}

function table(applications: readonly PlannedApplication[]): string {
  const gravity = ({ error, changes }: PlannedApplication): number =>
    Number(error !== undefined || changes.some(isGrave));
  let room = MOST_CHARACTERS / 6;
  const rows = [...applications]
    .sort((a, b) => gravity(b) - gravity(a))
    .slice(0, MOST_ROWS)
    .map((each) => {
      const automatic = each.sync ? (each.automatic ? "yes" : "no") : "";
      return `| ${code(each.name)} | ${standingOf(each)} | ${plannedCounts(each.changes)} | ${automatic} |`;
    })
    .filter((row) => (room -= row.length + 1) > 0);
  const more = applications.length - rows.length;
  const last = more > 0 ? [`| and ${more} more | | | |`] : [];
  return ["| Application | | Objects | By itself |", "|---|---|---|---|", ...rows, ...last].join("\n");
}

const isOverview = ({ rank }: Block): boolean => rank === "alarm" || rank === "overview";

/** The blocks that fit, the most urgent first. No detail is shown without its application's heading. */
function fitting(blocks: readonly Block[], room: number): Set<Block> {
  const [kept, headed] = [new Set<Block>(), new Set<PlannedApplication>()];
  let left = room;
  for (const block of RANKS.flatMap((rank) => blocks.filter((each) => each.rank === rank))) {
    if (block.text.length + 2 > left || !(isOverview(block) || headed.has(block.application))) continue;
    left -= block.text.length + 2;
    kept.add(block);
    headed.add(block.application);
  }
  return kept;
}

function cutNotice(cut: readonly Block[]): string {
  const whole = new Set(cut.filter(isOverview).map(({ application }) => application));
  const parts = cut.filter(({ application }) => !whole.has(application));
  const drifts = parts.filter(({ rank }) => rank === "drift").length;
  const counts = plannedCounts([...whole].flatMap(({ changes }) => changes));
  const what = [
    whole.size > 0 && `${counted(whole.size, "application")}${counts && ` (${counts})`}`,
    parts.length > drifts && `the details of ${counted(parts.length - drifts, "object")}`,
    drifts > 0 && `the earlier drift of ${counted(drifts, "application")}`,
  ];
  return `**Left out to fit a comment:** ${what.filter(Boolean).join("; ")}. \`tercet plan -o json\` has everything.`;
}

/** The output of `tercet plan -o markdown`, as a comment on a pull request. */
export function planMarkdown(plan: MergePlan): string {
  const { applications, warnings } = plan;
  const head = [
    `### Merging ${mergeWords(plan, code)}`,
    planSummary(plan),
    ...(applications.length > 0 ? [table(applications)] : []),
    ...(warnings.length > 0
      ? [fenced("text", spaced(warnings.map((each) => prose(`Warning: ${each}`, WRAPPED))))]
      : []),
  ];
  const open = applications.flatMap(({ changes }) => changes).length <= MOST_OPEN;
  const blocks = applications.flatMap((application) => blocksOf(application, open));
  const kept = fitting(blocks, MOST_CHARACTERS - NOTICE_ROOM - head.join("\n\n").length);
  const cut = blocks.filter((block) => !kept.has(block));
  const notice = cut.length > 0 ? [cutNotice(cut)] : [];
  return `${[...head, ...notice, ...blocks.filter((block) => kept.has(block)).map(({ text }) => text)].join("\n\n")}\n`;
}
