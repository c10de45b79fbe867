import { joined } from "../http.ts";
import { cut, type Send } from "../service.ts";

export const telegram: Send = async ({ settings, message, recipient }, { request }) => {
  const [chat = "", thread] = recipient.split("|");
  const url = joined(
    settings.text("apiURL") || "https://api.telegram.org",
    `bot${settings.text("token").trim()}/sendMessage`,
  );
  const form = {
    chat_id: /^(?:-?\d+$|@)/.test(chat) ? chat : `@${chat}`,
    message_thread_id: thread,
    text: cut(message, 4096),
  };
  const { status } = await request({ url, form: { ...form, parse_mode: "Markdown" }, accepts: [400] });
  // Telegram refuses a text in which a `_` or a `*` has no partner.
  if (status === 400) await request({ url, form });
};
