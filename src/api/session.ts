import * as z from "zod";
import { flag, integer, object, text } from "./values.ts";
/** `GET /api/v1/session/userinfo`. */
export interface UserInfo {
  readonly loggedIn?: boolean;
  readonly username?: string;
  readonly iss?: string;
  readonly groups?: readonly string[];
}

/** `GET /api/tercet/v1/login`: the ways to sign in. It needs no login. */
export const loginOptionsSchema = object("LoginOptions", {
  password: flag,
  /** The provider's name. Browsers start at `/auth/login?return_url=PATH`. */
  singleSignOn: text.optional(),
  anonymous: flag,
  /** The server runs with `--read-only`. */
  readOnly: flag.optional(),
});
export type LoginOptions = z.infer<typeof loginOptionsSchema>;

/** The body of every error. `code` is a gRPC status code. */
export const errorBodySchema = object("Error", {
  error: text,
  code: integer,
  message: text,
  /** Only where the thing exists already: the message without its advice, for a client that has its own. */
  exists: text.optional(),
});
export type ErrorBody = z.infer<typeof errorBodySchema>;
