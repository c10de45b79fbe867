import { joined } from "../http.ts";
import { cut, ofRecipient, partOf, type Send } from "../service.ts";

export const pagerDutyEvent: Send = (letter, { request }) => {
  const part = partOf(letter);
  const fields = ["severity", "source", "component", "group", "class"].map((name) => [name, part.optional(name)]);
  return request({
    url: joined(letter.settings.text("apiURL") || "https://events.pagerduty.com", "v2/enqueue"),
    json: {
      routing_key: ofRecipient(letter, "serviceKeys"),
      event_action: "trigger",
      dedup_key: part.optional("dedupKey"),
      client: "ArgoCD",
      client_url: part.optional("url"),
      payload: { summary: cut(part.text("summary"), 1024), ...Object.fromEntries(fields) },
    },
  });
};

export const pagerDutyIncident: Send = (letter, { request }) => {
  const [{ settings, recipient }, part] = [letter, partOf(letter)];
  const incident = {
    type: "incident",
    title: part.text("title"),
    urgency: part.optional("urgency"),
    service: { id: recipient, type: "service_reference" },
    priority: part.optional("priorityId") && { id: part.text("priorityId"), type: "priority_reference" },
    body: { type: "incident_body", details: part.text("body") },
  };
  return request({
    url: joined(settings.text("apiURL") || "https://api.pagerduty.com", "incidents"),
    headers: {
      accept: "application/vnd.pagerduty+json;version=2",
      authorization: `Token token=${settings.text("token").trim()}`,
      from: settings.optional("from"),
    },
    json: { incident },
  });
};
