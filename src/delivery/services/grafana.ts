import { joined } from "../http.ts";
import type { Send } from "../service.ts";

export const grafana: Send = ({ settings, message, recipient }, { request }) =>
  request({
    url: joined(settings.text("apiUrl"), "annotations"),
    bearer: settings.text("apiKey"),
    json: { time: Date.now(), isRegion: false, tags: recipient.split("|"), text: message },
  });
