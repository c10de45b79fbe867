// Photographs the demo for the README. With a folder as its argument, it puts every view there instead:
// light, dark and narrow.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { launchBrowser, openPage, signIn } from "../test/support/browser.ts";

type View = readonly [path: string, click?: string];

const app = (rest: string): string => `/applications/argocd/${rest}`;

const VIEWS: Record<string, View> = {
  applications: ["/applications"],
  "three-way": [app("checkout/diff")],
  "three-way-others": [app("checkout/diff?show=foreign,defaulted,ignored")],
  "yaml-diff": [app("checkout/diff?view=yaml")],
  "why-drift": [app("mailer")],
  "why-hook": [app("billing")],
  "why-fight": [app("catalog")],
  "why-well": [app("shop")],
  "timeline-stuck": [app("search/sync")],
  "timeline-failed": [app("billing/sync")],
  tree: [app("shop/resources")],
  panel: [app("search/resources?node=apps/Deployment/search/query")],
  history: [app("shop/history")],
  sync: [app("checkout"), "Sync…"],
  delete: [app("checkout"), "Delete…"],
  edit: [app("shop/edit")],
  freeze: [app("shop"), "Freeze…"],
  activity: ["/activity"],
  restore: [app("shop/restore")],
  sets: ["/applicationsets"],
  "set-preview": ["/applicationsets/preview", "Generate"],
  new: ["/new"],
  projects: ["/projects"],
  repositories: ["/repositories"],
  connect: ["/repositories", "Connect…"],
  clusters: ["/clusters"],
  audit: ["/clusters/audit?server=in-cluster"],
  doctor: ["/doctor"],
  "no-match": ["/applications?search=nothing"],
};

const LOOKS: Record<string, BrowserContextOptions> = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  narrow: { viewport: { width: 390, height: 844 } },
};

async function photograph(page: Page, [path, click]: View, file: string): Promise<void> {
  await page.goto(path);
  await page.locator("h1").waitFor();
  if (click) await page.getByRole("button", { name: click, exact: true }).click();
  await page.locator(".loading").first().waitFor({ state: "detached" });
  await page.screenshot({ path: file, animations: "disabled" });
}

async function forReadme(page: Page): Promise<void> {
  for (const [name, height] of [
    ["applications", 604],
    ["three-way", 790],
  ] as const) {
    await page.setViewportSize({ width: 1200, height });
    await photograph(page, VIEWS[name], `docs/images/${name}.png`);
  }
}

async function photographAll(browser: Browser, url: string, password: string, folder?: string): Promise<void> {
  for (const look of folder ? Object.keys(LOOKS) : ["light"]) {
    const { page, faults } = await openPage(browser, url, LOOKS[look]);
    const file = (name: string): string => join(folder ?? "", `${name}-${look}.png`);
    await (folder ? photograph(page, ["/"], file("sign-in")) : page.goto("/"));
    await signIn(page, "admin", password);
    await page.getByRole("button", { name: "Sign out" }).waitFor();
    if (!folder) await forReadme(page);
    else for (const [name, view] of Object.entries(VIEWS)) await photograph(page, view, file(name));
    if (faults.length > 0) throw new Error(faults.join("\n"));
    await page.context().close();
  }
}

const demo = spawn(process.execPath, [join(process.env.TERCET_DIST ?? "dist", "tercet.js"), "demo"], {
  stdio: ["ignore", "pipe", "inherit"],
});
const ended = once(demo, "close");
const [url, password] = await new Promise<string[]>((resolve, reject) => {
  let output = "";
  demo.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
    const found = /(http:\S+)\s+Username: admin\s+Password: (\S+)\n/.exec(output);
    if (found) resolve(found.slice(1));
  });
  void ended.then(() => reject(new Error(`The demo ended early:\n${output}`)));
});
try {
  const browser = await launchBrowser();
  await photographAll(browser, url, password, process.argv[2]).finally(() => browser.close());
} finally {
  demo.kill();
  await ended;
}
