import type { NotificationTrial } from "../api/index.ts";
import { type Json, NOTIFICATIONS, printableLines, toYaml } from "../model/index.ts";

const STATES = {
  due: "fires",
  told: "holds, and has been sent already",
  old: "holds, but began too long ago to be sent",
  false: "does not fire",
};

const indented = (text: string): string[] =>
  text.trim() ? printableLines(text.trimEnd()).map((line) => `    ${line}`.trimEnd()) : [];

export function trialText({ application, trigger, items, faults }: NotificationTrial): string {
  const blocks = items.map(({ service, recipient, state, reason, message = "", fields = {}, sent, error }) => [
    ...printableLines(
      `${trigger}${service && ` to ${service}${recipient && `:${recipient}`}`} ${STATES[state]}.${reason ? ` ${reason}` : ""}`,
    ),
    ...indented(message),
    ...indented(Object.keys(fields).length > 0 ? toYaml(fields as Json) : ""),
    ...(sent ? ["Sent."] : []),
    ...(error ? printableLines(`Failed: ${error}`) : []),
  ]);
  const advice =
    items.length === 0
      ? `${trigger} has nothing to tell of ${application}.`
      : `Nobody gets it for ${application}. To subscribe, annotate it with ${NOTIFICATIONS.annotations}subscribe.${trigger}.SERVICE: RECIPIENT`;
  if (!items.some(({ service }) => service)) blocks.push(printableLines(advice));
  if (faults.length > 0) blocks.push(faults.flatMap((fault) => printableLines(`Warning: ${fault}`)));
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
