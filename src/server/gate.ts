import type { Caller, Identity } from "../access/index.ts";
import { RequestRefused } from "../api/index.ts";
import { type Json, type Limits, overLimit } from "../model/index.ts";
import type { Log } from "../platform/index.ts";
import { type Backend, denied, refusing, type Services, servicesFor } from "../service/index.ts";
import { audited } from "./audit.ts";
import type { Authenticator } from "./auth/authenticator.ts";
import { SenderRates } from "./http/senders.ts";

/** One call of the API, in no protocol's terms. */
export interface Call {
  /** What the audit log calls it. */
  readonly name: string;
  /** Its parameters and body as REST would have them, for the same. */
  given(json: Json | undefined): { readonly search: URLSearchParams; readonly json: Json | undefined };
  readonly token: string | undefined;
  readonly address: string;
  /** Without this, a caller must have logged in, or anonymous access must be on. */
  readonly public?: boolean;
  readonly writes: boolean;
  /** It changes nothing in any cluster, so a read-only server answers it too. */
  readonly safe?: boolean;
  /** Receives the body. It is called only for a caller who has been let in. */
  read(): Promise<Json | undefined>;
}

/** A call that has been let in. */
interface Admitted {
  readonly caller: Caller;
  readonly identity: Identity | undefined;
  readonly address: string;
  /** The body as it came, with its nulls. Nothing for an empty one. */
  readonly json: Json | undefined;
}

/** What a call may work with. The services check the caller's right to each object. */
export type CallContext = Admitted & Services & { readonly backend: Backend };

interface GateOptions {
  readonly authenticator: Authenticator;
  readonly backend: Backend;
  readonly limits: () => Limits;
  readonly log: Log;
}

const READ_ONLY = "This server runs with --read-only, and changes nothing. Make the change in Git, or through Argo CD.";
const EXPIRY_CHECK_MS = 5000;

export const exhausted = (what: string, limits: Limits, name: keyof Limits): RequestRefused =>
  new RequestRefused("exhausted", overLimit(what, limits, name).message);

const sessionEnded = (): RequestRefused => new RequestRefused("unauthenticated", "the session has ended");

/** Whom the limits count against. */
const senderOf = (identity: Identity | undefined, address: string): string =>
  identity ? `${identity.kind} ${identity.subject}` : address;

/** Every call of every API passes here: who calls, whether they may, and the audit log. */
export class Gate {
  readonly limits: () => Limits;
  readonly #options: GateOptions;
  readonly #rates = new SenderRates();
  readonly #streams = new Map<string, number>();

  constructor(options: GateOptions) {
    this.#options = options;
    this.limits = options.limits;
  }

  async call<Reply>(call: Call, work: (context: CallContext) => Reply): Promise<Reply> {
    const admitted = await this.#admit(call);
    const reply = await this.#run(admitted, work);
    if (call.writes && !call.public && !call.safe) {
      const { search, json } = call.given(admitted.json);
      this.#options.log.info({ user: admitted.caller.name, ...audited(call.name, search, json) }, call.name);
    }
    return reply;
  }

  /** Aborts `ending` when the token ends, or any permission that the stream was opened on. */
  async stream<Items>(call: Call, ending: AbortController, open: (context: CallContext) => Items): Promise<Items> {
    const { authenticator } = this.#options;
    const admitted = await this.#admit(call);
    const { identity, caller } = admitted;
    const sender = senderOf(identity, call.address);
    if ((this.#streams.get(sender) ?? 0) >= this.limits().streamsPerCaller)
      throw exhausted("This caller's number of streams", this.limits(), "streamsPerCaller");
    const granted: Parameters<Caller["may"]>[] = [];
    let opening = true;
    const may: Caller["may"] = (...access) => {
      const allowed = caller.may(...access);
      if (allowed && opening) granted.push(access);
      return allowed;
    };
    const checkToken = (): void => {
      if (!authenticator.admits(identity)) ending.abort(sessionEnded());
    };
    const stopListening = authenticator.directory.onChange(() => {
      checkToken();
      if (!granted.every((access) => caller.may(...access))) ending.abort(denied());
    });
    const timer = setInterval(() => {
      checkToken();
      void authenticator.keepsGroups(call.token, identity).then((keeps) => keeps || ending.abort(sessionEnded()));
    }, EXPIRY_CHECK_MS);
    this.#countStream(sender, 1);
    const release = (): void => {
      this.#countStream(sender, -1);
      clearInterval(timer);
      stopListening();
    };
    if (ending.signal.aborted) release();
    else ending.signal.addEventListener("abort", release);
    const items = await this.#run({ ...admitted, caller: { name: caller.name, may } }, open);
    opening = false;
    return items;
  }

  async #admit(call: Call): Promise<Admitted> {
    const { authenticator, backend } = this.#options;
    const identity = await this.#identify(call).catch((error: unknown) => {
      this.#countCall(call.address);
      throw error;
    });
    this.#countCall(senderOf(identity, call.address));
    if (backend.cluster.readOnly && call.writes && !call.safe) throw new RequestRefused("denied", READ_ONLY);
    const json = await call.read();
    // The body may take minutes to arrive.
    if (call.writes && !call.public && !authenticator.admits(identity)) throw sessionEnded();
    return { identity, caller: authenticator.callerFor(identity), address: call.address, json };
  }

  async #identify({ token, public: isPublic }: Call): Promise<Identity | undefined> {
    const { authenticator } = this.#options;
    if (isPublic || authenticator.anonymous)
      return token ? authenticator.identify(token).catch(() => undefined) : undefined;
    if (!token) throw new RequestRefused("unauthenticated", "no session information");
    return authenticator.identify(token);
  }

  /** What a source, a project or a cluster has against a call is a failed precondition, and no fault of the server. */
  #run<T>(admitted: Admitted, work: (context: CallContext) => T): Promise<T> {
    const { backend } = this.#options;
    return refusing("state", () => work({ ...admitted, ...servicesFor(backend, admitted.caller), backend }));
  }

  #countCall(sender: string): void {
    if (!this.#rates.admits(sender, this.limits().apiCallsPerSecond, Date.now()))
      throw exhausted("This caller's number of requests a second", this.limits(), "apiCallsPerSecond");
  }

  #countStream(sender: string, change: number): void {
    const open = (this.#streams.get(sender) ?? 0) + change;
    if (open > 0) this.#streams.set(sender, open);
    else this.#streams.delete(sender);
  }
}
