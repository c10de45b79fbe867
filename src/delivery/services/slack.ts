import { hashJson, type Json, stringAt, stringifyJson, TercetError, valueAt } from "../../model/index.ts";
import { joined, Undelivered } from "../http.ts";
import type { Send } from "../service.ts";

const PASSING = ["ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"];

export const slack: Send = async ({ settings, part, message, recipient }, { request, threads }) => {
  const token = settings.text("token").trim();
  const icon = part.text("icon") || settings.text("icon");
  const encoded = (name: string): string | undefined => part.optional(name)?.trim() && stringifyJson(part.json(name));
  const content = {
    token,
    text: message,
    attachments: encoded("attachments"),
    blocks: encoded("blocks"),
    username: part.text("username") || settings.text("username"),
    [/^:.+:$/.test(icon) ? "icon_emoji" : "icon_url"]: icon,
    ...(settings.flag("disableUnfurl") && { unfurl_links: "false", unfurl_media: "false" }),
  };
  const call = async (method: string, fields: Record<string, string | undefined>): Promise<Json | undefined> => {
    const url = joined(settings.text("apiURL") || "https://slack.com/api", method);
    const { json } = await request({ url, form: { ...content, ...fields } });
    if (valueAt(json, "ok") === true) return json;
    const code = /^[a-z_]{1,60}$/.exec(stringAt(json, "error") ?? "")?.[0] ?? "no reason given";
    throw new (PASSING.includes(code) ? Undelivered : TercetError)(`It refused the message (${code}).`);
  };

  const thread = part.text("groupingKey") && hashJson([token, recipient, part.text("groupingKey")]);
  const parent = threads.get(thread);
  const policy = part.text("deliveryPolicy");
  // An update can be repeated without harm, so it goes first.
  if (parent && (policy === "Update" || policy === "PostAndUpdate")) await call("chat.update", parent);
  if (parent && policy === "Update") return;
  const reply_broadcast = parent && part.flag("notifyBroadcast") ? "true" : undefined;
  const answer = await call("chat.postMessage", { channel: recipient, thread_ts: parent?.ts, reply_broadcast });
  const [channel = recipient, ts] = [stringAt(answer, "channel"), stringAt(answer, "ts")];
  if (thread && !parent && ts) threads.set(thread, { channel, ts });
};
