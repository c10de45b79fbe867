import { type NotificationTrial, type NotificationTrialRequest, RequestRefused } from "../../api/index.ts";
import { Courier } from "../../delivery/index.ts";
import {
  type Application,
  mapMembers,
  mapStrings,
  maskText,
  messageOf,
  setting,
  TercetError,
} from "../../model/index.ts";
import {
  COMMIT_STATUS,
  compose,
  decideNotifications,
  entryIn,
  type NotificationSettings,
  type Occasion,
  occasionOf,
  readNotificationSettings,
  recordOf,
  type Verdict,
  verdictsOn,
} from "../../notify/index.ts";
import type { Backend } from "../backend.ts";
import { projectOf } from "../caller-access.ts";
import { informantOf } from "./informant.ts";
import { readNotificationData } from "./settings.ts";

type Item = NotificationTrial["items"][number];

async function preview(verdict: Verdict, settings: NotificationSettings, occasion: Occasion): Promise<Item> {
  const { service, recipient, state } = verdict;
  const item = { service, recipient, state, reason: await verdict.explain?.() };
  if (!service) return item;
  try {
    // A template may encode a value of the Secret, so it is given none.
    const letter = await compose(
      verdict,
      { ...settings, secrets: mapMembers(settings.secrets, () => maskText()) },
      occasion,
    );
    const fields =
      letter.type === COMMIT_STATUS
        ? { commit: letter.sha, state: letter.state, context: letter.context }
        : letter.part.values;
    return { ...item, ...mapStrings({ message: letter.message, fields }, settings.scrub) };
  } catch (error) {
    return { ...item, error: settings.scrub(messageOf(error)) };
  }
}

/** What one trigger would send now. With `send` it goes, whether or not the trigger fires, and the record stays as it is. */
export async function tryTrigger(
  backend: Backend,
  application: Application,
  { trigger, send = false }: NotificationTrialRequest,
): Promise<NotificationTrial> {
  const home = await backend.home(projectOf(application));
  const { limits, data } = home.settings;
  const own = application.metadata.namespace;
  const scopes =
    own !== home.namespace && setting(data, "notificationscontroller.selfservice.enabled")
      ? [undefined, own]
      : [undefined];
  const all = await Promise.all(
    scopes.map(async (namespace) =>
      readNotificationSettings(...(await readNotificationData(backend, namespace ?? home.namespace, send)), {
        limits,
        namespace,
      }),
    ),
  );
  const main = all.findLast(({ triggers }) => triggers.has(trigger)) ?? (all[0] as NotificationSettings);
  const known = trigger === COMMIT_STATUS || entryIn(main.triggers, "trigger", trigger);
  if (known instanceof TercetError) throw new RequestRefused("invalid", known.message);

  const [occasion, record] = [occasionOf(application, home, informantOf(backend), Date.now()), recordOf(application)];
  const { verdicts, faults } = await decideNotifications(all, record, occasion);
  const subscribed = verdicts.filter((each) => each.trigger === trigger);
  const nobody = { trigger, service: "", recipient: "" };
  const found = subscribed.length > 0 ? subscribed : await verdictsOn([nobody], main, new Map(), occasion);
  const courier = new Courier();
  const items: Item[] = [];
  for (const verdict of found) {
    if (verdict instanceof TercetError) continue;
    const settings = all.find(({ namespace }) => namespace === verdict.namespace) ?? main;
    const item = await preview(verdict, settings, occasion);
    const deliver = async (): Promise<void> =>
      courier.deliver(await compose(verdict, settings, occasion), { home, signal: new AbortController().signal });
    const outcome =
      send && verdict.service && !item.error
        ? await deliver().then(
            () => ({ sent: true }),
            (error: unknown) => ({ error: settings.scrub(messageOf(error)) }),
          )
        : {};
    items.push({ ...item, ...outcome });
  }
  return { application: application.metadata.name, trigger, items, faults: [...faults] };
}
