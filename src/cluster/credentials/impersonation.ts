import type { OutgoingHttpHeaders } from "node:http";
import { TercetError } from "../../model/index.ts";
import type { Impersonation } from "../connection.ts";

export function impersonationHeaders(impersonate: Impersonation | undefined): OutgoingHttpHeaders {
  if (!impersonate) return {};
  const { user, uid, groups = [], extra = {} } = impersonate;
  // The server takes an empty name for no impersonation, and would act with our own rights.
  if (user.trim() === "") throw new TercetError("The user to impersonate has no name.");
  const headers: OutgoingHttpHeaders = { "impersonate-user": headerText(user) };
  if (uid) headers["impersonate-uid"] = headerText(uid);
  if (groups.length > 0) headers["impersonate-group"] = groups.map(headerText);
  for (const [key, values] of Object.entries(extra)) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = values.map(headerText);
  }
  return headers;
}

/** Node writes headers as Latin-1 and the server reads UTF-8. Over HTTP/2, Node drops an invalid header in silence. */
function headerText(text: string): string {
  if (/\p{Cc}/u.test(text) || text !== text.trim()) {
    throw new TercetError(`Cannot impersonate ${JSON.stringify(text)}: it has control characters or outer spaces.`);
  }
  return Buffer.from(text).toString("latin1");
}
