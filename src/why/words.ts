import type { NextStep, WhyStep } from "../api/index.ts";
import { type Json, type ObjectKey, stringifyJson } from "../model/index.ts";
import { confirmationCause, type Facts } from "./facts.ts";

const LONGEST_LINE = 240;
const LONGEST_VALUE = 80;

const clipped = (text: string, longest: number): string =>
  text.length > longest ? `${text.slice(0, longest)}…` : text;

export function sentence(text: string): string {
  const trimmed = text.trim().replace(/:$/, "");
  return /[.!?…]$/.test(trimmed) ? trimmed : `${trimmed}.`;
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The first sentence of a message, which is its cause. What follows is mostly the fix. */
export const gist = (message: string): string =>
  sentence(clipped(message.replace(/:\n/, ": ").split(/\n|(?<=\.) (?=[A-Z])/)[0] ?? "", LONGEST_LINE));

/** What a message's first line says after its cause. */
export const adviceIn = (message: string): string | undefined =>
  /\. ([A-Z].*)$/.exec(message.split("\n")[0] ?? "")?.[1];

/** A message as a step, with its further lines as they are. */
export function stepFrom(kind: WhyStep["kind"], message: string): WhyStep {
  const [first = "", ...rest] = message.split("\n");
  return { kind, text: rest.length > 0 ? first : sentence(first), detail: rest.join("\n") || undefined };
}

export const named = ({ kind, name }: ObjectKey): string => `${kind} ${name}`;

export const shownValue = (value: Json | undefined): string =>
  value === undefined ? "nothing" : clipped(stringifyJson(value), LONGEST_VALUE);

export function appCommand({ application, homeNamespace }: Facts, verb: string, flags = ""): string {
  const { name, namespace } = application.metadata;
  const place = homeNamespace && namespace !== homeNamespace ? `-N ${namespace}` : "";
  return ["tercet app", verb, name, place, flags].filter(Boolean).join(" ");
}

export const syncStep = (facts: Facts, text: string): NextStep => ({
  text,
  command: appCommand(facts, "sync"),
  action: "sync",
});

export const waitStep = (facts: Facts): NextStep => ({ text: "Wait for it.", command: appCommand(facts, "wait") });

/** What a message of the controller's asks to have confirmed, and how to do that. */
export const confirmation = (facts: Facts, message: string): { cause: string; next: NextStep } => ({
  cause: confirmationCause(message),
  next: {
    text: "If these deletions are meant, confirm them.",
    command: appCommand(facts, "confirm-deletion"),
    action: "confirm",
  },
});
