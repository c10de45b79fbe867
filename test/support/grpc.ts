import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { createGrpcTransport, createGrpcWebTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { REFUSALS } from "../../src/api/index.ts";
import { stringifyJson, withValuesAt } from "../../src/model/index.ts";
import { codec, methods, protocol, routeFor } from "../../src/server/grpc/protocol.ts";

interface GrpcOptions {
  token?: string;
  /** gRPC-web over HTTP/1.1. */
  web?: boolean;
  ca?: string;
  headers?: Record<string, string>;
}

/** `ApplicationService/Get` is enough of a name. */
const methodNamed = (name: string) => methods.find((each) => `${each.service}/${each.name}`.endsWith(`.${name}`));

/** Calls a server with connect-node's client. Requests and replies are JSON, and a refusal throws a `ConnectError`. */
export function grpcClient(baseUrl: string, { token, web, ca, headers }: GrpcOptions = {}) {
  async function* stream(name: string, ...requests: object[]) {
    const { service, name: short, request, reply } = methodNamed(name);
    const method = protocol.service(service).methods.find((each) => each.name === short);
    const sessionManager = new Http2SessionManager(baseUrl, {}, { ca });
    const transport = web
      ? createGrpcWebTransport({ baseUrl, httpVersion: "1.1", nodeOptions: { ca, agent: false } })
      : createGrpcTransport({ baseUrl, sessionManager });
    async function* input() {
      for (const each of requests) yield fromBinary(method.input, codec.encode(request, each));
    }
    const closing = new AbortController();
    try {
      const metadata = { ...headers, ...(token && { token }) };
      const { message } = await transport.stream(method, closing.signal, undefined, metadata, input());
      for await (const each of message) yield codec.decode(reply, toBinary(method.output, each));
    } finally {
      closing.abort();
      sessionManager.abort();
    }
  }

  /** The reply, or the first of a stream. */
  async function call(name: string, ...requests: object[]) {
    const replies = [];
    for await (const reply of stream(name, ...requests)) {
      replies.push(reply);
      if (methodNamed(name).signature.includes("-> stream")) break;
    }
    return replies[0];
  }

  return { call, stream };
}

/** Each gRPC method that one of these routes answers. */
export const methodsOf = (routes) =>
  methods.map((method) => ({ method, route: routeFor(method, routes) })).filter(({ route }) => route);

/** Makes a REST request by its gRPC method, and gives the status that REST has for the code. */
export async function sendByGrpc(url: string, token: string | undefined, method, { path, body }) {
  const { pathname, searchParams } = new URL(path, url);
  const parts = pathname.split("/").map(decodeURIComponent);
  const inPath = method.path.split("/").flatMap((template: string, at: number) => {
    const field = /^\{([\w.]+)/.exec(template)?.[1];
    return field ? [{ path: field.split("."), value: parts[at] }] : [];
  });
  const given = { ...Object.fromEntries(searchParams), ...(method.body ? { [method.body]: body } : body) };
  try {
    const name = `${method.service.split(".")[1]}/${method.name}`;
    return {
      status: 200,
      text: stringifyJson(await grpcClient(url, { token }).call(name, withValuesAt(given, inPath))),
    };
  } catch (error) {
    const { code, rawMessage } = ConnectError.from(error);
    return { status: Object.values(REFUSALS).find((each) => each.code === Number(code))?.status, text: rawMessage };
  }
}
