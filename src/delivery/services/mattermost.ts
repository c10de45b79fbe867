import { joined } from "../http.ts";
import type { Send } from "../service.ts";

export const mattermost: Send = ({ settings, part, message, recipient }, { request }) =>
  request({
    url: joined(settings.text("apiURL"), "api/v4/posts"),
    bearer: settings.text("token"),
    json: { channel_id: recipient, message, props: { attachments: part.json("attachments") ?? [] } },
  });
