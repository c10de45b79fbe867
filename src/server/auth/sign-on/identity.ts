import type { JWTPayload } from "jose";
import type { Identity } from "../../../access/index.ts";
import { hashJson, stringAt } from "../../../model/index.ts";
import { textsIn } from "./config.ts";

/** `groupClaims` are the claims that are read as groups. */
export function ssoIdentity(claims: JWTPayload, groupClaims: readonly string[]): Identity {
  const { sub = "", iss = "", iat = 0, exp } = claims;
  // An address that the provider has not verified may be anyone's.
  const trusted = groupClaims.filter((claim) => claim !== "email" || claims.email_verified !== false);
  // Dex encodes its `sub`, so a policy names the user by this.
  const subject = stringAt(claims, "federated_claims", "user_id") || sub;
  const [name = subject] = textsIn([claims.email, claims.preferred_username]);
  return {
    kind: "sso",
    subject,
    name,
    issuer: iss,
    groups: trusted.flatMap((claim) => textsIn(claims[claim])),
    issuedAt: iat,
    expiresAt: exp,
    // Not every provider gives a token an id, and one without could not be revoked.
    tokenId: claims.jti ?? hashJson(claims),
  };
}
