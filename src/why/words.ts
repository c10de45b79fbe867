import type { NextStep, WhyStep } from "../api/index.ts";
import { type Json, type ObjectKey, readProblem, stringifyJson } from "../model/index.ts";
import { type Facts } from "./facts.ts";

const LONGEST_LINE = 240;
const LONGEST_VALUE = 80;

const clipped = (text: string, longest: number): string =>
  text.length > longest ? `${text.slice(0, longest)}…` : text;

export function sentence(text: string): string {
  const trimmed = text.trim().replace(/:$/, "");
  return /[.!?…]$/.test(trimmed) ? trimmed : `${trimmed}.`;
}

/** A message's cause, as one short sentence. */
export const gist = (message: string): string => sentence(clipped(readProblem(message).cause, LONGEST_LINE));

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
