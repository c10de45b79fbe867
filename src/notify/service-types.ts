import type { Markup } from "./messages/markup.ts";

interface Traits {
  /** The settings that it cannot work without. */
  readonly needs: readonly string[];
  readonly markup: Markup;
}

/** The types of `service.TYPE`. Each has a file in delivery/services. */
export const SERVICE_TYPES = {
  alertmanager: { needs: ["targets"], markup: "none" },
  email: { needs: ["host", "from"], markup: "none" },
  github: { needs: ["appID", "privateKey"], markup: "markdown" },
  googlechat: { needs: ["webhooks"], markup: "googlechat" },
  grafana: { needs: ["apiUrl"], markup: "tags" },
  mattermost: { needs: ["apiURL", "token"], markup: "markdown" },
  pagerduty: { needs: ["token"], markup: "none" },
  pagerdutyv2: { needs: ["serviceKeys"], markup: "none" },
  slack: { needs: ["token"], markup: "slack" },
  teams: { needs: ["recipientUrls"], markup: "markdown" },
  "teams-workflows": { needs: ["recipientUrls"], markup: "markdown" },
  telegram: { needs: ["token"], markup: "telegram" },
  webhook: { needs: ["url"], markup: "none" },
} as const satisfies Record<string, Traits>;

export type ServiceType = keyof typeof SERVICE_TYPES;

export const isServiceType = (type: string): type is ServiceType => Object.hasOwn(SERVICE_TYPES, type);
