import { type Application, type AppProject, attempt, NOTIFICATIONS, parseYaml } from "../model/index.ts";
import { Fields } from "./fields.ts";
import type { NotificationSettings } from "./settings.ts";

export interface Subscription {
  readonly trigger: string;
  readonly service: string;
  readonly recipient: string;
}

const SUBSCRIBE = `${NOTIFICATIONS.annotations}subscribe.`;
const SEVERAL = `${NOTIFICATIONS.annotations}subscriptions`;

function recipientsIn(value: string): string[] {
  const named = value.split(";").flatMap((each) => each.trim() || []);
  return named.length > 0 ? named : [""];
}

/** Those of the ConfigMap, the Application and its project, each once. */
export function subscriptionsOf(
  settings: NotificationSettings,
  application: Application,
  project: AppProject | undefined,
): { subscriptions: Subscription[]; faults: string[] } {
  const found = new Map<string, Subscription>();
  const faults: string[] = [];
  const add = (triggers: readonly string[], service: string, recipients: readonly string[]): void => {
    for (const trigger of triggers)
      for (const recipient of recipients)
        found.set(JSON.stringify([trigger, service, recipient]), { trigger, service, recipient });
  };
  const orDefault = (triggers: readonly string[], service = ""): readonly string[] =>
    triggers.length > 0 ? triggers : (settings.defaultTriggers.get(service) ?? settings.defaultTriggers.get("") ?? []);

  for (const { recipients, triggers, selects } of settings.subscriptions) {
    if (!selects(application.metadata.labels)) continue;
    for (const [service = "", recipient = ""] of recipients.map((each) => each.split(":")))
      add(orDefault(triggers), service, [recipient]);
  }
  for (const [owner, holder] of [
    ["Application", application],
    ["project", project],
  ] as const) {
    for (const [key, value] of Object.entries(holder?.metadata.annotations ?? {})) {
      if (key.startsWith(SUBSCRIBE)) {
        const [first = "", second] = key.slice(SUBSCRIBE.length).split(".");
        add(second ? [first] : orDefault([], first), second || first, recipientsIn(value));
      }
      if (key !== SEVERAL || !value.trim()) continue;
      const entries = attempt(() => parseYaml(value, key));
      if (!Array.isArray(entries)) faults.push(`The ${owner}'s annotation ${key} must be a list in YAML.`);
      for (const entry of Array.isArray(entries) ? entries.map((each) => new Fields(each)) : []) {
        for (const destination of entry.list("destinations").map((each) => new Fields(each))) {
          const service = destination.text("service");
          add(orDefault(entry.texts("trigger"), service), service, destination.texts("recipients"));
        }
      }
    }
  }
  return { subscriptions: [...found.values()], faults };
}
