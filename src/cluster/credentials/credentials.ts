import { readFile } from "node:fs/promises";
import { TercetError } from "../../model/index.ts";
import { basicAuthorization, type Connection } from "../connection.ts";
import { codeOf } from "../errors.ts";
import { runExecPlugin } from "./exec-plugin.ts";

export interface Login {
  readonly authorization?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly expiresAt: number;
}

const REREAD_MS = 60_000;

/** A connection's current credentials. However many requests want new ones, they are fetched once. */
export class Credentials {
  readonly #connection: Connection;
  readonly #limits: { timeoutMs: number; signal: AbortSignal };
  #login: Login | undefined;
  #loading: Promise<Login> | undefined;

  constructor(connection: Connection, limits: { timeoutMs: number; signal: AbortSignal }) {
    this.#connection = connection;
    this.#limits = limits;
  }

  /** The identity, if it can be had without waiting. */
  get valid(): Login | undefined {
    return this.#login && Date.now() < this.#login.expiresAt ? this.#login : undefined;
  }

  load(): Promise<Login> {
    this.#loading ??= this.#fetch()
      .then((login) => (this.#login = login))
      .finally(() => {
        this.#loading = undefined;
      });
    return this.#loading;
  }

  /** After a 401: whether there are now other credentials than the refused ones. */
  async renew(refused: Login): Promise<boolean> {
    if (this.#login === refused) this.#login = { ...refused, expiresAt: 0 };
    const { authorization, cert } = this.valid ?? (await this.load());
    return authorization !== refused.authorization || cert !== refused.cert;
  }

  async #fetch(): Promise<Login> {
    const { exec, token, tokenFile, username, password = "", cert, certFile, key, keyFile } = this.#connection;
    if (exec && !(token || tokenFile || username || cert || certFile)) {
      const { token: issued, ...rest } = await runExecPlugin(exec, this.#connection, this.#limits);
      return { ...rest, authorization: bearer(issued) };
    }
    const last = this.#login;
    const fixed = bearer(token) ?? (username ? basicAuthorization(username, password) : undefined);
    return {
      authorization: tokenFile ? await reread(tokenFile, last?.authorization ?? fixed, bearer) : fixed,
      cert: certFile ? await reread(certFile, last?.cert) : cert,
      key: keyFile ? await reread(keyFile, last?.key) : key,
      expiresAt: tokenFile || certFile || keyFile ? Date.now() + REREAD_MS : Number.POSITIVE_INFINITY,
    };
  }
}

function bearer(token: string | undefined): string | undefined {
  const trimmed = token?.trim();
  if (trimmed && /[^ -~]/.test(trimmed)) {
    throw new TercetError("The cluster's token holds a line break or another character that no token has.");
  }
  return trimmed ? `Bearer ${trimmed}` : undefined;
}

/** A file that is being rotated may be missing or empty for a moment; what it last held then stays in use. */
async function reread(
  path: string,
  last: string | undefined,
  convert = (text: string): string | undefined => text,
): Promise<string> {
  let problem = "it is empty";
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    problem = codeOf(error) ?? "it cannot be read";
    return "";
  });
  const value = convert(text) || last;
  if (!value) throw new TercetError(`Cannot read the cluster's credentials from ${path}: ${problem}.`);
  return value;
}
