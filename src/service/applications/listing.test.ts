import { expect, test } from "vitest";
import { changesOf } from "./changes.ts";
import { filterBy, pageOf, rowsOf, summaryOf } from "./listing.ts";

const app = (name: string, project: string, sync = "Synced", health = "Healthy", labels = {}) => ({
  metadata: { name, namespace: "argocd", labels },
  spec: {
    project,
    source: { repoURL: `https://ada:hidden@git.example.invalid/${project}.git` },
    destination: { name: "east" },
  },
  status: { sync: { status: sync }, health: { status: health } },
});
const ALL = [
  app("api", "shop", "Synced", "Healthy", { tier: "back" }),
  app("web", "shop", "OutOfSync", "Healthy", { tier: "front" }),
  app("wiki", "docs", "Synced", "Degraded"),
];
const names = async (query) => (await pageOf(ALL, query)).items.map(({ name }) => name);

test("a page puts the worst first, and each count leaves out its own filter", async () => {
  expect([await names({}), await names({ sort: "name", offset: 1, limit: 1 })]).toEqual([
    ["wiki", "web", "api"],
    ["web"],
  ]);
  expect(await pageOf(ALL, { project: ["shop"], sync: ["Synced"] })).toMatchObject({
    total: 1,
    unfiltered: 3,
    counts: { sync: { Synced: 1, OutOfSync: 1 }, project: { shop: 1, docs: 1 }, cluster: { east: 1 } },
  });
});

test("a search needs every word, and cannot find a password", async () => {
  expect([await names({ search: " SHOP tier=front" }), await names({ search: "hidden" })]).toEqual([["web"], []]);
});

test("a search finds the problem line, and what is frozen", async () => {
  const { problem } = summaryOf(ALL[2]);
  expect(problem).toMatch(/Degraded/);
  expect(await names({ search: problem })).toEqual(["wiki"]);
  const annotations = { "tercet.dev/freeze": JSON.stringify({ version: 1, reason: "Year end" }) };
  const frozen = { ...ALL[0], metadata: { name: "ledger", annotations } };
  expect((await pageOf([...ALL, frozen], { search: "frozen year" })).items).toMatchObject([{ name: "ledger" }]);
});

test.each([{}, { sort: "name", offset: 1, limit: 1 }, { sync: ["Synced"] }, { search: "shop" }, { limit: 0 }])(
  "the rows of %j are those of its page",
  async (query) => {
    const isVisible = ({ metadata }) => metadata.name !== "web";
    expect((await rowsOf(ALL, query, isVisible)).items).toEqual((await pageOf(ALL.filter(isVisible), query)).items);
  },
);

test.each([100, 10_000])("the first 30 rows of %i take 30 checks of rights and 30 summaries", async (length) => {
  const [checked, summed] = [new Set(), new Set()];
  const fleet = Array.from({ length }, (_, index) => {
    const one = app(`app-${index}`, "shop", "Synced", index === length - 1 ? "Degraded" : "Healthy");
    // Only a summary reads the labels.
    Object.defineProperty(one.metadata, "labels", { get: () => void summed.add(index) });
    return one;
  });
  const { items } = await rowsOf(fleet, { limit: 30 }, (each) => Boolean(checked.add(each)));
  expect([items[0].name, items.length, checked.size, summed.size]).toEqual([`app-${length - 1}`, 30, 30, 30]);
});

test.each([
  ["tier", ["api", "web"]],
  ["!tier", ["wiki"]],
  ["tier!=back", ["web", "wiki"]],
  ["tier in (back, front), tier notin (front)", ["api"]],
  ["constructor", []],
])("the selector %s", (selector, expected) => {
  expect(ALL.filter(filterBy({ selector })).map(({ metadata }) => metadata.name)).toEqual(expected);
});

test("a selector that cannot be read selects nothing by accident", () => {
  expect(() => filterBy({ selector: "tier=back," })).toThrow("The selector cannot be read");
});

test("a stream gives a slow reader the latest version, and takes back what leaves its view", async () => {
  let tell;
  const backend = { applications: async () => ALL, subscribe: async (listener) => (tell = listener) };
  const ending = new AbortController();
  const changes = await changesOf(backend, {
    isVisible: ({ spec }) => spec.project === "shop",
    isKnown: () => true,
    show: summaryOf,
    signal: ending.signal,
  });
  tell("argocd/web", app("web", "shop", "Unknown"));
  tell("argocd/web", app("web", "shop", "Synced"));
  tell("argocd/wiki", undefined);
  tell("argocd/api", app("api", "docs"));
  const seen = [];
  for await (const { type, application } of changes)
    if (seen.push([type, application.name, application.project, application.sync]) === 2) ending.abort();
  expect(seen).toEqual([
    ["MODIFIED", "web", "shop", "Synced"],
    ["DELETED", "api", "shop", "Synced"],
  ]);
});
