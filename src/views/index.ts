// Reports as text for a terminal, or as Markdown for a pull request. It decides nothing, and does no I/O.
export { activityText } from "./activity.ts";
export { diffMarkdown } from "./diff/markdown.ts";
export { diffText } from "./diff/text.ts";
export { verdictOf, withWords } from "./diff/wording.ts";
export { doctorText } from "./doctor.ts";
export { historyOf, historyText } from "./history.ts";
export { planMarkdown } from "./plan/markdown.ts";
export { planVerdict } from "./plan/parts.ts";
export { planText } from "./plan/text.ts";
export { SyncLog } from "./sync/log.ts";
export { syncResultText } from "./sync/result.ts";
export { FRAME_MS, syncTree } from "./sync/tree.ts";
export { counted, groupBy } from "./counting.ts";
export { aligned, labelled, prose, type Style, styleOf } from "./text.ts";
export { trialText } from "./notifications.ts";
