import type { Context, MiddlewareHandler } from "hono";
import type { Log } from "../../platform/index.ts";
import type { Gate } from "../gate.ts";
import type { Route } from "../rest/route.ts";

export const isGrpc = ({ req }: Context): boolean =>
  req.method === "POST" && /^application\/grpc(?:-web)?(?:\+proto)?\s*(?:;|$)/i.test(req.header("content-type") ?? "");

/** Answers gRPC and gRPC-web. Their libraries and descriptors take no memory until the first such call. */
export function grpcRoutes(routes: readonly Route[], gate: Gate, log: Log): MiddlewareHandler {
  let loading: Promise<(context: Context) => Promise<Response>> | undefined;
  return async (context, next) => {
    if (!isGrpc(context)) return next();
    loading ??= import("./transport.ts").then(({ grpcTransport }) => grpcTransport(routes, gate, log));
    return (await loading)(context);
  };
}
