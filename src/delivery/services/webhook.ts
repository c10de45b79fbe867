import { Fields } from "../../notify/index.ts";
import { joined } from "../http.ts";
import { basicAuthOf, type Send } from "../service.ts";

export const webhook: Send = ({ settings, part, message }, { request }) => {
  const listed = settings.list("headers").map((each) => new Fields(each));
  const authorization = basicAuthOf(settings);
  const [url, path] = [settings.text("url"), part.text("path")];
  return request({
    url: path ? joined(url, path) : url,
    method: part.text("method").toUpperCase() || "GET",
    headers: {
      "content-type": part.optional("contentType"),
      ...Object.fromEntries(listed.map((each) => [each.text("name").toLowerCase(), each.text("value").trim()])),
      ...(authorization && { authorization }),
    },
    body: part.isEmpty ? message : part.text("body"),
  });
};
