import type { Finding } from "../../api/index.ts";
import type { Home } from "../../home/index.ts";
import { type Application, TercetError } from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";

/** What Tercet cannot read of argocd-notifications-cm, and the subscriptions that lead nowhere. */
export async function notificationFindings(
  data: Readonly<Record<string, string>>,
  { settings: home, projects }: Pick<Home, "settings" | "projects">,
  applications: readonly Application[],
): Promise<Finding[]> {
  const { commitStatusHosts, entryIn, readNotificationSettings, subscriptionsOf } = await import(
    "../../notify/index.ts"
  );
  const settings = readNotificationSettings(data, {}, home);
  const subscribers = new Map<string, string[]>();
  const blocking = new Set<string>();
  for (const application of applications) {
    const project = projects.find(({ metadata }) => metadata.name === (application.spec?.project || "default"));
    const { subscriptions, faults } = subscriptionsOf(settings, application, project);
    const unusable = subscriptions.flatMap(({ service, trigger }) => {
      const conditions = entryIn(settings.triggers, "trigger", trigger);
      const sent = Array.isArray(conditions) ? conditions.flatMap(({ send }) => send as string[]) : [];
      const entries = [
        entryIn(settings.services, "service", service),
        conditions,
        ...sent.map((name) => entryIn(settings.templates, "template", name)),
      ];
      return entries.filter((entry) => entry instanceof TercetError);
    });
    // Argo CD delivers these, so a move would lose messages.
    for (const { message, problem } of unusable) if (problem.code === "unsupported") blocking.add(message);
    for (const fault of new Set([...faults, ...unusable.map(({ message }) => message)]))
      subscribers.set(fault, [...(subscribers.get(fault) ?? []), application.metadata.name]);
  }
  const all = new Set([
    ...settings.faults.map(({ message }) => message),
    ...commitStatusHosts(home).faults,
    ...subscribers.keys(),
  ]);
  return [...all].map((fault) => {
    const names = subscribers.get(fault);
    const message = names ? `${fault} Notifications of ${someOf(names)} depend on it.` : fault;
    return { severity: blocking.has(fault) ? "blocker" : "note", check: "setting", message };
  });
}
