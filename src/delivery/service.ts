// What the files in services/ share.
import type { LRUCache } from "lru-cache";
import type { Home } from "../home/index.ts";
import { TercetError } from "../model/index.ts";
import type { Fields, Letter } from "../notify/index.ts";
import type { RepositoryAccess } from "../source/index.ts";
import type { Answer, Request } from "./http.ts";

export interface Tools {
  readonly request: (request: Request) => Promise<Answer>;
  readonly accessTo: (url: string) => RepositoryAccess;
  readonly home: Home;
  /** The first message of each Slack thread. */
  readonly threads: LRUCache<string, { channel: string; ts: string }>;
}

export type Send = (letter: Letter, tools: Tools) => Promise<unknown>;

/** The address or key that a service's settings have for the recipient. */
export function ofRecipient({ settings, recipient }: Letter, map: string): string {
  const found = settings.at(map).text(recipient).trim();
  if (found) return found;
  throw new TercetError(`Its ${map} has no entry ${JSON.stringify(recipient)}.`);
}

export function partOf({ part, type }: Letter): Fields {
  if (part.isEmpty) throw new TercetError(`The template has no part for ${type}.`);
  return part;
}

export const basicAuthOf = (settings: Fields): string | undefined => {
  const login = settings.at("basicAuth");
  return login.isEmpty
    ? undefined
    : `Basic ${Buffer.from(`${login.text("username")}:${login.text("password")}`).toString("base64")}`;
};

export function cut(text: string, most: number): string {
  const characters = Array.from(text);
  return characters.length > most ? `${characters.slice(0, most - 3).join("")}...` : text;
}
