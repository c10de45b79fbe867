// argocd-notifications-cm. Each key is read by itself, so one that is broken stops only what uses it.
import {
  attempt,
  didYouMean,
  isObject,
  type Json,
  labelSelector,
  type Limits,
  mapStrings,
  maskText,
  messageOf,
  NOTIFICATIONS,
  parseYaml,
  secretFinder,
  TercetError,
} from "../model/index.ts";
import { type Expression, parseExpression } from "../template/index.ts";
import { BUILT_IN_TEMPLATES } from "./built-in/templates.ts";
import { BUILT_IN_TRIGGERS, type BuiltInTrigger, USUAL_TRIGGERS } from "./built-in/triggers.ts";
import { Fields, textOf } from "./fields.ts";
import { type MessageTemplate, readTemplate } from "./messages/template.ts";
import { isServiceType, SERVICE_TYPES, type ServiceType } from "./service-types.ts";

type Data = Readonly<Record<string, string | undefined>>;

export interface Service {
  readonly type: ServiceType;
  /** With the Secret's values filled in: never print them. */
  readonly settings: Fields;
}

export interface TriggerCondition {
  readonly when: Expression;
  readonly oncePer?: Expression;
  readonly send: readonly string[];
}

type Trigger = readonly TriggerCondition[] | BuiltInTrigger;

interface DefaultSubscription {
  readonly recipients: readonly string[];
  readonly triggers: readonly string[];
  readonly selects: ReturnType<typeof labelSelector>;
}

/** In the maps, an error stands in the place of what cannot be read. */
export interface NotificationSettings {
  /** Only for the self-service settings of an Application's own namespace. */
  readonly namespace?: string;
  readonly services: ReadonlyMap<string, Service | TercetError>;
  readonly triggers: ReadonlyMap<string, Trigger | TercetError>;
  readonly templates: ReadonlyMap<string, MessageTemplate | TercetError>;
  readonly subscriptions: readonly DefaultSubscription[];
  /** By a service's name, and under "" for all others. */
  readonly defaultTriggers: ReadonlyMap<string, readonly string[]>;
  readonly context: Readonly<Record<string, string>>;
  readonly secrets: Data;
  /** What is wrong with any key. `isShared` marks those that no subscription names, since they bear on all. */
  readonly faults: readonly { readonly message: string; readonly isShared: boolean }[];
  /** Masks the Secret's values. */
  readonly scrub: (text: string) => string;
}

/** The Secret also holds user names, hosts and ports, which may be ordinary words of a message. */
const SHORTEST_SECRET = 8;
const NAMES = /(?:user|username|host|from|channel)$/i;

function listIn(value: Json, what: string): Json[] {
  if (value === null || Array.isArray(value)) return value ?? [];
  throw new TercetError(`it must be a list of ${what}.`);
}

function readService(type: string, text: string, secrets: Data, limits: Limits): Service {
  if (!isServiceType(type)) {
    const fix = `Use a webhook, or one of: ${Object.keys(SERVICE_TYPES).join(", ")}.`;
    throw new TercetError(`Tercet has no service of the type ${type}.`, { fix, code: "unsupported" });
  }
  // The parser's message might quote a token.
  const value = attempt(() => parseYaml(text, type, limits));
  if (!isObject(value)) throw new TercetError("it is not a map in YAML. Check its indentation and its quotes.");
  // A value that was made from a file ends in a line break.
  const fill = (whole: string, key: string): string =>
    Object.hasOwn(secrets, key) ? (secrets[key] ?? "").replace(/\r?\n$/, "") : whole;
  const settings = new Fields(mapStrings(value, (each) => each.replace(/\$([\w-]+)/g, fill)));
  const lacking = SERVICE_TYPES[type].needs.find((name) => !settings.text(name));
  if (lacking) throw new TercetError(`it needs ${lacking}.`);
  return { type, settings };
}

function readCondition(value: Json): TriggerCondition {
  const fields = new Fields(value);
  const parsed = (name: string): Expression => {
    try {
      return parseExpression(fields.text(name));
    } catch (error) {
      throw new TercetError(`${name}: ${messageOf(error)}`);
    }
  };
  if (!fields.text("when")) throw new TercetError("each condition needs a when.");
  const oncePer = fields.text("oncePer") ? parsed("oncePer") : undefined;
  return { when: parsed("when"), oncePer, send: fields.texts("send") };
}

function readSubscription(value: Json): DefaultSubscription {
  const fields = new Fields(value);
  const selects = labelSelector(fields.text("selector"));
  return { recipients: fields.texts("recipients"), triggers: fields.texts("triggers"), selects };
}

export function readNotificationSettings(
  data: Data,
  secrets: Data,
  { limits, namespace }: { limits: Limits; namespace?: string },
): NotificationSettings {
  const finder = secretFinder(
    Object.entries(secrets).flatMap(([key, value = ""]) =>
      value.length < SHORTEST_SECRET || NAMES.test(key) ? [] : value,
    ),
  );
  const scrub = (text: string): string => finder.replace(text, () => maskText());
  const faults: { message: string; isShared: boolean }[] = [];
  const read = <T>(key: string, reader: () => T, isShared = false): T | TercetError => {
    try {
      return reader();
    } catch (cause) {
      const message = scrub(
        `${namespace ? `${namespace}/` : ""}${NOTIFICATIONS.configMap}: ${key}: ${messageOf(cause)}`,
      );
      faults.push({ message, isShared });
      return new TercetError(message, { cause });
    }
  };
  const services = new Map<string, Service | TercetError>();
  const triggers = new Map<string, Trigger | TercetError>(Object.entries(BUILT_IN_TRIGGERS));
  const templates = new Map<string, MessageTemplate | TercetError>(BUILT_IN_TEMPLATES);
  const hasOwnTriggers = Object.keys(data).some((key) => key.startsWith("trigger."));
  const defaultTriggers = new Map<string, readonly string[]>([["", hasOwnTriggers ? [] : USUAL_TRIGGERS]]);
  const subscriptions: DefaultSubscription[] = [];
  let context: Record<string, string> = {};

  for (const [key, text = ""] of Object.entries(data)) {
    const [kind, ...rest] = key.split(".");
    const name = rest.join(".");
    const yaml = (): Json => parseYaml(text, "its YAML", limits);
    const shared = (reader: () => unknown): unknown => read(key, reader, true);
    if (kind === "service" && name) {
      const [type = "", named = type, ...more] = rest;
      const reader = (): Service => {
        if (more.length > 0) throw new TercetError("a service's name cannot hold a dot.");
        return readService(type, text, secrets, limits);
      };
      services.set([named, ...more].join("."), read(key, reader));
    } else if (kind === "trigger" && name) {
      triggers.set(
        name,
        read(key, () => listIn(yaml(), "conditions").map(readCondition)),
      );
    } else if (kind === "template" && name)
      templates.set(
        name,
        read(key, () => readTemplate(yaml())),
      );
    else if (kind === "defaultTriggers") shared(() => defaultTriggers.set(name, listIn(yaml(), "names").map(textOf)));
    else if (key === "subscriptions") {
      shared(() =>
        listIn(yaml(), "subscriptions").map((each) => shared(() => subscriptions.push(readSubscription(each)))),
      );
    } else if (key === "context") {
      shared(() => {
        context = Object.fromEntries(Object.entries(new Fields(yaml()).values).map(([at, each]) => [at, textOf(each)]));
      });
    }
  }
  return { namespace, services, triggers, templates, subscriptions, defaultTriggers, context, secrets, faults, scrub };
}

/** The entry of that name, or why there is none to use. */
export function entryIn<T>(entries: ReadonlyMap<string, T | TercetError>, kind: string, name: string): T | TercetError {
  return (
    entries.get(name) ??
    new TercetError(`There is no ${kind} ${JSON.stringify(name)} in ${NOTIFICATIONS.configMap}.`, {
      fix: didYouMean(name, entries.keys()).trim() || "Add it, or correct the name.",
    })
  );
}
