import { getRequestListener } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { Controller } from "../controller/index.ts";
import { attempt, DEFAULT_LIMITS, type Limits, messageOf, setting } from "../model/index.ts";
import { type Log, silentLog } from "../platform/index.ts";
import { controllerBackend } from "../service/index.ts";
import { pushAffects } from "../source/index.ts";
import { accountRoutes } from "./auth/account-routes.ts";
import { ensureFirstLogin } from "./auth/accounts.ts";
import { Authenticator } from "./auth/authenticator.ts";
import { Directory } from "./auth/directory.ts";
import { passwordCheck } from "./auth/password-check.ts";
import { projectTokenRoutes } from "./auth/project-token-routes.ts";
import { sessionRoutes } from "./auth/session-routes.ts";
import { dexRoutes } from "./auth/sign-on/dex-proxy.ts";
import { sessionRenewal, signOnRoutes } from "./auth/sign-on/routes.ts";
import { badgeRoutes } from "./badge.ts";
import { Gate } from "./gate.ts";
import { grpcRoutes, isGrpc } from "./grpc/on-first-use.ts";
import { browserGuards } from "./http/browser-guards.ts";
import { watchCertificate } from "./http/certificate.ts";
import { type Address, type Handler, isLoopback, listen, type Listening } from "./http/listener.ts";
import { routedPath, withinRoot } from "./http/root-path.ts";
import { METRICS_ELSEWHERE, metricsAddressFor, metricsRoutes } from "./metrics/listener.ts";
import { Metrics } from "./metrics/metrics.ts";
import { openApiRoute } from "./rest/openapi.ts";
import type { Route } from "./rest/route.ts";
import { APPLICATION_ROUTES } from "./rest/routes/applications.ts";
import { NOTIFICATION_ROUTES } from "./rest/routes/notifications.ts";
import { OBJECT_ROUTES } from "./rest/routes/resources.ts";
import { SET_ROUTES } from "./rest/routes/sets.ts";
import { SETTINGS_ROUTES } from "./rest/routes/settings.ts";
import { TERCET_ROUTES } from "./rest/routes/tercet.ts";
import { restTransport } from "./rest/transport.ts";
import { refreshSetsAfterPullRequest, refreshSetsAfterPush } from "./set-webhooks.ts";
import { uiRoutes } from "./ui.ts";
import { webhookRoutes } from "./webhook.ts";

export interface ServerOptions extends Address {
  /** Plain HTTP also off loopback. */
  readonly insecure?: boolean;
  /** TLS also on loopback. */
  readonly secure?: boolean;
  readonly metrics?: Metrics;
  /** By default port 8082 of the same host, or on loopback the same port. */
  readonly metricsListen?: Address;
  readonly log?: Log;
}

export interface Server extends Listening {
  /** Every route of the API. */
  readonly routes: readonly Route[];
  /** Where metrics have a port of their own. */
  readonly metricsUrl?: string;
}

function handlerOf(app: Hono): Handler {
  const handler = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return (request, response) => void handler(request, response);
}

/** A gRPC client has no way to name a path, and `argocd logout` leaves it out. */
const knowsNoRoot = (context: Context): boolean =>
  isGrpc(context) || (context.req.method === "POST" && context.req.path === "/auth/logout");

function application(
  controller: Controller,
  directory: Directory,
  options: ServerOptions,
  metrics: Hono,
): { app: Hono; routes: Route[] } {
  const { host, log = silentLog } = options;
  // Every application already shows what is wrong with settings that cannot be read.
  const limits = (): Limits => attempt(() => controller.home.settings.limits) ?? DEFAULT_LIMITS;
  const authenticator = new Authenticator(directory, log);
  const checkPassword = passwordCheck(authenticator, limits, log);
  const routes = [
    ...sessionRoutes(authenticator, checkPassword),
    ...accountRoutes(directory, checkPassword),
    ...projectTokenRoutes(directory),
    ...APPLICATION_ROUTES,
    ...SET_ROUTES,
    ...OBJECT_ROUTES,
    ...SETTINGS_ROUTES,
    ...NOTIFICATION_ROUTES,
    ...TERCET_ROUTES,
  ];
  routes.push(openApiRoute(routes));
  const backend = controllerBackend(controller);
  const gate = new Gate({ authenticator, backend, limits, log });
  const webhooks = webhookRoutes({
    secrets: () => directory.secret,
    limits,
    onPush(push) {
      controller.refreshEverywhere((each) => pushAffects(push, each));
      refreshSetsAfterPush(controller, push);
    },
    onPullRequest: (event) => refreshSetsAfterPullRequest(controller, event),
  });
  const app = new Hono({ getPath: (request) => routedPath(directory.settings, request) })
    .get("/healthz", (context) => context.text("ok\n"))
    .get("/readyz", (context) => (controller.ready ? context.text("ok\n") : context.text("not ready\n", 503)))
    .route("/", metrics)
    .use(withinRoot(() => directory.settings, knowsNoRoot))
    .route("/api/webhook", webhooks)
    .route("/api/dex", dexRoutes(authenticator, log))
    .use(browserGuards(authenticator, isLoopback(host)))
    .use(sessionRenewal(authenticator))
    .use(grpcRoutes(routes, gate, log))
    .route("/api/badge", badgeRoutes(backend))
    .route("/auth", signOnRoutes(authenticator, log))
    .route("/", restTransport(routes, gate, log))
    .route("/", uiRoutes());
  return { app, routes };
}

async function serve(controller: Controller, directory: Directory, options: ServerOptions): Promise<Server> {
  const { host, log = silentLog } = options;
  await directory.ready;
  await ensureFirstLogin(directory).catch((error: unknown) =>
    log.warn({}, `Nobody can log in until argocd-secret has a signing key and a password: ${messageOf(error)}`),
  );
  const insecure = options.insecure || setting(directory.settings, "server.insecure");
  let renew = (): void => {};
  const certificate =
    (options.secure ?? !(insecure || isLoopback(host))) ? await watchCertificate(directory, () => renew()) : undefined;
  const metrics = metricsRoutes(options.metrics ?? new Metrics(), controller);
  const metricsAddress = metricsAddressFor(options, options.metricsListen);
  const { app, routes } = application(controller, directory, options, metricsAddress ? METRICS_ELSEWHERE : metrics);
  const listening = await listen(handlerOf(app), options, certificate?.current());
  const metricsListening =
    metricsAddress &&
    (await listen(handlerOf(metrics), { ...metricsAddress, flag: "--metrics-listen" }).catch(async (error: unknown) => {
      certificate?.stop();
      await listening.close();
      throw error;
    }));
  renew = () => {
    try {
      const renewed = certificate?.current();
      if (renewed) listening.renew(renewed);
    } catch (error) {
      log.error({}, `The new TLS certificate cannot be used, so the old one stays: ${messageOf(error)}`);
    }
  };
  const close = async (): Promise<void> => {
    certificate?.stop();
    directory.stop();
    await Promise.all([listening.close(), metricsListening?.close()]);
  };
  return { url: listening.url, metricsUrl: metricsListening?.url, routes, close };
}

/** Serves probes, webhooks, the API and the UI on one port: with TLS, unless that is a loopback address. */
export async function startServer(controller: Controller, options: ServerOptions): Promise<Server> {
  const directory = new Directory(controller.cluster, controller.namespace, options.log ?? silentLog);
  return serve(controller, directory, options).catch((error: unknown) => {
    directory.stop();
    throw error;
  });
}
