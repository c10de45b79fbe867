import type { Browser } from "playwright-core";
import { launchBrowser, openPage } from "../../test/support/browser.ts";
import { median, report } from "../measure.ts";
import { withRig } from "../rig.ts";
import { automated, names } from "../workload.ts";

const ROUNDS = 7;

/** Runs in the page, so that the time is the browser's own. */
const NOTE_FIRST_ROW = `window.firstRow = new Promise((resolve) => {
  const look = () => document.querySelector("a.app-row") && requestAnimationFrame(() => resolve(performance.now()));
  new MutationObserver(look).observe(document, { childList: true, subtree: true });
})`;

/** Paused, with a stored status, since comparing them is no part of this figure. One in 20 is Degraded. */
function stored(name: string, index: number) {
  const application = automated(name, "https://git.example.invalid/fleet.git");
  return {
    ...application,
    metadata: { ...application.metadata, annotations: { "argocd.argoproj.io/skip-reconcile": "true" } },
    status: { sync: { status: "Synced" }, health: { status: index % 20 === 0 ? "Degraded" : "Healthy" } },
  };
}

/** The milliseconds from each navigation to the first rows. */
const visits = (browser: Browser, count: number) =>
  withRig(async (rig) => {
    await rig.declare(names(count).map(stored));
    const { url } = await rig.serve("180s");
    const { data } = await rig.get("/api/v1/namespaces/argocd/secrets/argocd-initial-admin-secret");
    const { page } = await openPage(browser, url);
    await page.request.post("/api/v1/session", { data: { username: "admin", password: atob(data.password) } });
    await page.addInitScript(NOTE_FIRST_ROW);
    const times: number[] = [];
    for (let round = 0; round <= ROUNDS; round++) {
      await page.goto("/applications");
      times.push(await page.evaluate<number>("firstRow"));
      await page.getByRole("button", { name: `Select all ${count.toLocaleString("en")}` }).waitFor();
      await page.goto("about:blank");
    }
    return { first: times[0] ?? Number.NaN, later: median(times.slice(1)) };
  });

/** How soon Chromium shows the first rows of a large fleet, against those of a small one. */
export async function list(count: number) {
  const browser = await launchBrowser();
  try {
    const [few, many] = [await visits(browser, 100), await visits(browser, count)];
    for (const [visit, what] of [
      ["first", "the first visit after a start"],
      ["later", `later visits, median of ${ROUNDS}`],
    ] as const) {
      report(`${what}: 100`, few[visit], "ms");
      report(`  ${count}`, many[visit], "ms");
      report("  against 100", many[visit] / few[visit], "times", 2);
    }
  } finally {
    await browser.close();
  }
}
