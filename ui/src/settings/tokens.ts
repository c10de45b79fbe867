import type { AppProject } from "../api/types.ts";

/** Its times are in seconds. */
export interface Token {
  readonly id?: string;
  readonly issuedAt: number;
  readonly expiresAt?: number;
}

const DAY = 86_400;
export const LIVES = { "1 day": DAY, "30 days": 30 * DAY, "1 year": 365 * DAY, Never: 0 };

/** Argo CD lists a role's tokens twice, and an apply from Git empties the list in the spec. */
export function tokensOf({ spec, status }: AppProject, role: string): Token[] {
  const inSpec = spec.roles?.find(({ name }) => name === role)?.jwtTokens ?? [];
  const all = [...(status?.jwtTokensByRole?.[role]?.items ?? []), ...inSpec];
  const byKey = new Map(all.map(({ id, iat, exp }) => [`${id} ${iat}`, { id, issuedAt: iat, expiresAt: exp }]));
  return [...byKey.values()];
}

const dayOf = (seconds: number): string =>
  new Date(seconds * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });

export function lifeOf({ issuedAt, expiresAt }: Token, now: number): string {
  const end = expiresAt ? `${expiresAt * 1000 <= now ? "expired" : "expires"} ${dayOf(expiresAt)}` : "never expires";
  return `issued ${dayOf(issuedAt)}, ${end}`;
}
