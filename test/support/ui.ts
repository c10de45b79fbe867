import type { BrowserContextOptions, Locator } from "playwright-core";
import { afterAll, afterEach, beforeEach, expect } from "vitest";
import { apiClient } from "./api.ts";
import { launchBrowser, openPage } from "./browser.ts";
import { cluster } from "./cluster.ts";
import { home } from "./controller.ts";
import { serve } from "./serve.ts";

/** Waits until a part of the page has the text. */
export const shows = (where: Locator, text: string | RegExp) =>
  where
    .filter({ hasText: text })
    .first()
    .waitFor()
    .catch(async (cause) => {
      throw new Error(`The page shows:\n${await where.page().locator("body").innerText()}`, { cause });
    });

/**
 * One server, one browser and one page for a test file, signed in as admin before each test. The page must stay free of
 * errors, but for the refusals that the test has named. `prepare` runs before the server starts.
 */
export async function uiSession(prepare?: (namespace: string) => Promise<unknown>, options?: BrowserContextOptions) {
  const { namespace, deploy } = await home();
  await prepare?.(namespace);
  const [browser, { url }] = await Promise.all([launchBrowser(), serve(namespace, { kubeconfig: cluster.kubeconfig })]);
  afterAll(() => browser.close());
  const initial = await cluster.get(`/api/v1/namespaces/${namespace}/secrets/argocd-initial-admin-secret`);
  const password = Buffer.from(initial.data.password, "base64").toString();
  const { token } = await apiClient(url).ok("POST", "/api/v1/session", { username: "admin", password });

  const { page, faults } = await openPage(browser, url, options);
  const expected: number[] = [];
  beforeEach(() => page.context().addCookies([{ name: "argocd.token", value: token, url }]));
  afterEach(async () => {
    await page.goto("about:blank");
    await page.unrouteAll({ behavior: "ignoreErrors" });
    const statuses = expected.splice(0);
    expect(faults.splice(0).filter((fault) => !statuses.some((each) => fault.includes(`status of ${each}`)))).toEqual(
      [],
    );
  });

  return {
    namespace,
    deploy,
    browser,
    url,
    token,
    page,
    password,
    admin: apiClient(url, token),
    dialog: page.getByRole("dialog"),
    allowRefusals: (...statuses: number[]) => expected.push(...statuses),
    pathOf: (app: { name: string }, tab = "") => `/applications/${namespace}/${app.name}${tab}`,
    button: (name: string | RegExp, within: Pick<Locator, "getByRole"> = page) =>
      within.getByRole("button", { name, exact: true }),
    synced: async (...given: Parameters<typeof deploy>) => {
      const app = await deploy(...given);
      await app.patch({ operation: { sync: {} } });
      await app.reaches("has a history", ({ history }) => history?.length);
      return app;
    },
  };
}
