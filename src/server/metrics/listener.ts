import { Hono } from "hono";
import type { Controller } from "../../controller/index.ts";
import { type Address, isLoopback } from "../http/listener.ts";
import type { Metrics } from "./metrics.ts";

/** That of Argo CD's application controller. */
const METRICS_PORT = 8082;

/** Metrics name every application and need no login, so they share the UI's port only where that is on loopback. */
export const metricsAddressFor = ({ host }: Address, chosen: Address | undefined): Address | undefined =>
  chosen ?? (isLoopback(host) ? undefined : { host, port: METRICS_PORT });

export const metricsRoutes = (metrics: Metrics, controller: Controller): Hono =>
  new Hono().get("/metrics", async (context) =>
    context.text(await metrics.scrape(controller), 200, { "content-type": metrics.contentType }),
  );

/** A scraper must not take the UI's page for an answer. */
export const METRICS_ELSEWHERE = new Hono().get("/metrics", (context) =>
  context.text(`Metrics have a port of their own: ${METRICS_PORT}, or that of --metrics-listen.\n`, 404),
);
