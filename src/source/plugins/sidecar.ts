import { createHash } from "node:crypto";
import { connect } from "node:net";
import { posix } from "node:path";
import { type CallOptions, Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import pLimit from "p-limit";
import { type Limits, overLimit, TercetError } from "../../model/index.ts";
import type { ParameterAnnouncement } from "../types.ts";
import { type Plugin, type PluginCall, PluginFailure, PluginLost, type PluginTraits } from "./plugin.ts";
import { PLUGIN_SERVICE } from "./protocol.ts";

type Streamed<Reply> = (parts: AsyncIterable<object>, options: CallOptions) => Promise<Reply>;

interface Client {
  checkPluginConfiguration(request: object, options: CallOptions): Promise<PluginTraits>;
  matchRepository: Streamed<{ isSupported: boolean }>;
  generateManifest: Streamed<{ manifests: string[] }>;
  getParametersAnnouncement: Streamed<{ parameters: Required<ParameterAnnouncement>[] }>;
}

const ORIGIN = "http://localhost";
/** A failed command's whole standard error comes in one header. Unless told the limit, a sidecar sends more, and Node waits on. */
const SETTINGS = { maxHeaderListSize: 64_000 };
const CHUNK_BYTES = 256 * 1024;
const CALLS_AT_ONCE = 8;
const PROBE_MS = 10_000;
/** A sidecar that hangs would cost each comparison a whole probe. One that refuses is asked each time. */
const HANGING_PAUSE_MS = 30_000;

async function* partsOf({ directory, env }: PluginCall, archive: Buffer): AsyncIterable<object> {
  yield {
    metadata: {
      appName: posix.basename(directory),
      appRelPath: directory || ".",
      checksum: createHash("sha256").update(archive).digest("hex"),
      size: BigInt(archive.length),
      env: [...env].map(([name, value]) => ({ name, value })),
    },
  };
  for (let at = 0; at < archive.length; at += CHUNK_BYTES)
    yield { file: { chunk: archive.subarray(at, at + CHUNK_BYTES) } };
}

/** As in Argo CD's JSON, which leaves out what is empty. */
const withoutEmpty = (parameter: object): ParameterAnnouncement =>
  Object.fromEntries(
    Object.entries(parameter).filter(
      ([key, value]) => key !== "$typeName" && (typeof value === "object" ? Object.keys(value).length > 0 : value),
    ),
  );

/** A plugin behind argocd-cmp-server, for as long as one socket lasts. A restart makes a new socket. */
export class Sidecar implements Plugin {
  readonly name: string;
  readonly stamp: string;
  readonly #socket: string;
  readonly #signal: AbortSignal;
  readonly #slots = pLimit(CALLS_AT_ONCE);
  #traits: Promise<PluginTraits | undefined> | undefined;
  #askAgainAt = Infinity;

  constructor(name: string, stamp: string, socket: string, signal: AbortSignal) {
    this.name = name;
    this.stamp = stamp;
    this.#socket = socket;
    this.#signal = signal;
  }

  traits(): Promise<PluginTraits | undefined> {
    if (this.#traits && Date.now() < this.#askAgainAt) return this.#traits;
    this.#askAgainAt = Infinity;
    const options = { timeoutMs: PROBE_MS, signal: this.#signal };
    this.#traits = this.#connected(undefined, (client) => client.checkPluginConfiguration({}, options)).catch(
      (error: unknown) => {
        const hangs = ConnectError.from(error).code === Code.DeadlineExceeded;
        this.#askAgainAt = Date.now() + (hangs ? HANGING_PAUSE_MS : 0);
        return undefined;
      },
    );
    return this.#traits;
  }

  async matches(call: PluginCall): Promise<boolean> {
    return (await this.#stream(call, (client) => client.matchRepository)).isSupported;
  }

  async generate(call: PluginCall): Promise<string[]> {
    return (await this.#stream(call, (client) => client.generateManifest)).manifests;
  }

  async announce(call: PluginCall): Promise<ParameterAnnouncement[]> {
    return (await this.#stream(call, (client) => client.getParametersAnnouncement)).parameters.map(withoutEmpty);
  }

  /** The deadline starts with the call, not while it waits for a slot. */
  #stream<Reply>(call: PluginCall, method: (client: Client) => Streamed<Reply>): Promise<Reply> {
    const { limits } = call.files;
    return this.#slots(async () => {
      const parts = partsOf(call, await call.files.archive());
      const options = { timeoutMs: limits.renderSeconds * 1000, signal: call.signal };
      const started = performance.now();
      try {
        return await this.#connected(limits.renderBytes, (client) => method(client)(parts, options));
      } catch (error) {
        call.signal.throwIfAborted();
        // The sidecar ends its command just before the deadline, and reports that as the command's failure.
        const isLate = performance.now() - started > options.timeoutMs - 200;
        throw await this.#explained(ConnectError.from(error), isLate, limits);
      }
    });
  }

  async #explained({ code, rawMessage }: ConnectError, isLate: boolean, limits: Limits): Promise<TercetError> {
    if (code === Code.ResourceExhausted)
      return overLimit(`The output of the plugin ${this.name}`, limits, "renderBytes");
    this.#traits = undefined;
    if (!(await this.traits())) return new PluginLost(rawMessage);
    if (isLate) return overLimit(`The time that the plugin ${this.name} takes`, limits, "renderSeconds");
    const hint = code === Code.Internal ? " (its message may be too long to send: see the sidecar's log)" : "";
    return new PluginFailure(rawMessage + hint);
  }

  /** A connection on a socket costs next to nothing, so none is kept. */
  async #connected<T>(readMaxBytes: number | undefined, use: (client: Client) => Promise<T>): Promise<T> {
    const sessionManager = new Http2SessionManager(
      ORIGIN,
      {},
      { settings: SETTINGS, createConnection: () => connect(this.#socket) },
    );
    const transport = createGrpcTransport({ baseUrl: ORIGIN, sessionManager, readMaxBytes });
    try {
      return await use(createClient(PLUGIN_SERVICE, transport) as unknown as Client);
    } finally {
      sessionManager.abort();
    }
  }
}
