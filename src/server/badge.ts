import { Hono } from "hono";
import { html } from "hono/html";
import { printable, shortRevisions } from "../model/index.ts";
import { type Backend, badgeOf } from "../service/index.ts";

const [GREEN, GREY, DARK] = ["#1a7f37", "#6e7781", "#32383f"];
const COLOURS = new Map([
  ["Healthy", GREEN],
  ["Synced", GREEN],
  ["Progressing", "#0969da"],
  ["Suspended", "#8250df"],
  ["Degraded", "#cf222e"],
  ["Missing", "#9a6700"],
  ["OutOfSync", "#bc4c00"],
]);
const [LETTER, PADDING, HEIGHT] = [7, 12, 20];

type Cell = readonly [text: string | undefined, colour: string];

/** A row of coloured cells. `html` escapes their text. */
function drawn(cells: readonly Cell[], wantedWidth: number): string {
  const shown = cells.flatMap(([text, colour]) => (text ? { text: printable(text), colour } : []));
  let end = 0;
  const parts = shown.map(({ text, colour }) => {
    const [x, width] = [end, text.length * LETTER + PADDING];
    end += width;
    return html`<rect x="${x}" width="${width}" height="${HEIGHT}" fill="${colour}"/><text x="${x + width / 2}" y="14">${text}</text>`;
  });
  const title = shown.map(({ text }) => text).join(" ");
  const svg = html`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${wantedWidth || end}" height="${HEIGHT}" viewBox="0 0 ${end} ${HEIGHT}" fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle"><title>${title}</title>${parts}</svg>`;
  return String(svg as string);
}

/** Argo CD's status badge, for a README. It needs no login, so it tells nothing unless argocd-cm turns it on. */
export const badgeRoutes = (backend: Backend): Hono =>
  new Hono().get("/", async (context) => {
    const query = context.req.query();
    const { health, sync, name, revision } = await badgeOf(backend, {
      ...query,
      projects: context.req.queries("project") ?? [],
    });
    const wants = (option: string): boolean => query[option]?.toLowerCase() === "true";
    const version = revision && (wants("keepFullRevision") ? revision : shortRevisions([revision]));
    const cells: Cell[] = [
      [wants("showAppName") ? name : undefined, DARK],
      [health, COLOURS.get(health) ?? GREY],
      [sync, COLOURS.get(sync ?? "") ?? GREY],
      [wants("revision") && version ? `(${version})` : undefined, DARK],
    ];
    const width = /^\d{1,4}$/.test(query.width ?? "") ? Number(query.width) : 0;
    return context.body(drawn(cells, width), 200, {
      "content-type": "image/svg+xml",
      "access-control-allow-origin": "*",
    });
  });
