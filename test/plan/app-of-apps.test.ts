import { expect, test } from "vitest";
import { cluster } from "../support/cluster.ts";
import { configMap } from "../support/manifests.ts";
import { automated, site } from "./support.ts";

const cascading = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };

test("children that a branch adds, changes or removes are followed to any depth", async () => {
  const { repo, app, deploy, sync, branch, plan, outline, entry, reader } = await site();
  const [root, web, orphan] = [app("root", automated), app("web", automated), app("orphan")];
  const [team, db] = [app("team", {}, cascading), app("db", {}, cascading)];
  const kept = configMap("kept", undefined, { annotations: { "argocd.argoproj.io/sync-options": "Delete=false" } });
  repo.commit({
    "root/apps.yaml": [web, orphan, team],
    "team/apps.yaml": db,
    "db/a.yaml": [configMap("data"), kept],
    "orphan/a.yaml": configMap("orphan"),
    "web/a.yaml": configMap("web", { v: "1" }),
    "web2/a.yaml": configMap("web", { v: "2" }),
  });
  await Promise.all([deploy(root), ...[web, orphan, team, db].map(sync)]);
  branch("topic", {
    "root/apps.yaml": [app("web", { ...automated, path: "web2" }), app("group"), app("invalid", { destination: {} })],
    "group/apps.yaml": app("leaf", automated),
    "leaf/a.yaml": configMap("leaf"),
    team: null,
    db: null,
  });
  branch("deep", { "db/a.yaml": [configMap("data"), kept, configMap("more")] });

  const result = await plan("topic");
  const { root: _, ...children } = outline(result);
  expect(children).toEqual({
    web: ["changed", "update web data.v"],
    group: ["added", "create leaf"],
    leaf: ["added", "create leaf"],
    invalid: ["added"],
    team: ["removed", "prune db"],
    db: ["removed", "prune data", "keep kept"],
    orphan: ["removed", "keep orphan"],
  });
  expect(entry(result, "invalid").error).toContain('needs "server" or "name"');
  expect(entry(result, "db")).toMatchObject({ parent: team.metadata.name, automatic: true });
  expect(result.applications.flatMap(({ changes }) => changes).filter((each) => each.needsConfirmation)).toEqual([]);
  expect(entry(result, "leaf")).toMatchObject({
    automatic: false,
    sync: expect.stringContaining("until someone syncs group"),
  });
  expect(outline(await plan("deep", { roots: [root] }))).toEqual({ db: ["changed", "create more"] });
  expect(reader.writes()).toEqual([]);
});

test("a child that moves between parents is handed over, and not removed", async () => {
  const { repo, app, deploy, branch, plan, outline, entry } = await site();
  const child = app("child", {}, cascading);
  repo.commit({
    "one/a.yaml": [configMap("one"), child],
    "two/a.yaml": configMap("two"),
    "child/a.yaml": configMap("c"),
  });
  await Promise.all([deploy(app("one", automated)), deploy(app("two", automated))]);
  branch("topic", { "one/a.yaml": configMap("one"), "two/b.yaml": child });
  const result = await plan("topic");
  expect(Object.keys(outline(result))).toEqual(["one", "two"]);
  expect(entry(result, "one").changes).toMatchObject([{ action: "keep", blocker: { cause: "handover" } }]);
  expect(entry(result, "two")).toMatchObject({ automatic: true, changes: [{ action: "update" }] });
  expect(result.warnings).toEqual([]);
});

test("a merge that only turns pruning on answers for what has long left Git", async () => {
  const { repo, app, deploy, sync, branch, plan, outline } = await site();
  const [web, child] = [app("web", { syncPolicy: { automated: {} } }), app("child", {}, cascading)];
  repo.commit({
    "root/a.yaml": web,
    "web/a.yaml": configMap("a"),
    "web/b.yaml": child,
    "child/a.yaml": configMap("c"),
  });
  await Promise.all([deploy(app("root", automated)), sync(web), sync(child)]);
  repo.commit({ "web/b.yaml": null });
  branch("topic", { "root/a.yaml": app("web", automated) });
  expect(outline(await plan("topic"))).toMatchObject({
    web: ["changed", "prune child"],
    child: ["removed", "prune c"],
  });
});

test("a child's hand edit that the merge gets reverted is followed, and its URL's token is not shown", async () => {
  const { repo, app, deploy, sync, branch, plan, outline } = await site();
  const [web, edited] = [app("web", automated), app("web", { ...automated, path: "trial" })];
  repo.commit({ "root/a.yaml": web, "web/a.yaml": configMap("a"), "trial/a.yaml": [configMap("a"), configMap("b")] });
  await Promise.all([deploy(app("root", automated)), sync(edited)]);
  await cluster.patch(web, { spec: edited.spec });
  const foreign = app("foreign", { repoURL: "https://ada:marker-token@127.0.0.1/x.git" }, { namespace: "default" });
  branch("topic", { "root/b.yaml": foreign });
  const result = await plan("topic");
  expect(outline(result)).toEqual({ root: ["changed", "create foreign"], web: ["changed", "prune b"] });
  expect(JSON.stringify(result)).not.toContain("marker-token");
});

test("a freeze hides nothing of what a merge does to a child afterwards", async () => {
  const { repo, app, deploy, sync, branch, plan, outline, entry } = await site();
  const [root, web, db] = [app("root", automated), app("web", automated), app("db", {}, cascading)];
  repo.commit({ "root/apps.yaml": [web, db], "web/a.yaml": configMap("web"), "db/a.yaml": configMap("data") });
  await Promise.all([deploy(root), sync(web), sync(db)]);
  const annotations = { "tercet.dev/freeze": JSON.stringify({ version: 1, reason: "incident 12" }) };
  for (const child of [web, db]) await cluster.patch(child, { metadata: { annotations } });
  branch("topic", {
    "root/apps.yaml": app("web", { ...automated, revisionHistoryLimit: 1 }),
    "web/a.yaml": configMap("web", { v: "2" }),
  });

  const result = await plan("topic");
  expect(outline(result).db).toEqual(["removed", "prune data"]);
  for (const name of ["db", "web"]) expect(entry(result, name).sync).toContain("frozen (incident 12)");
  expect(String(entry(result, "root").warnings)).toContain(`${web.metadata.name} differs from Git`);
});
