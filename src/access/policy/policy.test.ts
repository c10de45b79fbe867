import { describe, expect, test } from "vitest";
import { allows, readPolicy } from "./policy.ts";

const identity = (kind, subject, groups = []) => ({ kind, subject, groups });
const shop = {
  metadata: { name: "shop" },
  spec: {
    roles: [
      {
        name: "ci",
        groups: ["builders"],
        policies: ["p, proj:shop:ci, applications, sync, */*, allow", "p, eve, applications, *, */*, allow"],
      },
    ],
  },
};

function may(data, who, request: string, project = shop) {
  const [resource, action, object] = request.split(" ");
  return allows(readPolicy(data), who, { resource, action, object }, (name) => (name === "shop" ? project : undefined));
}

describe("argocd-rbac-cm", () => {
  const csv = `
    # Developers
    p, role:dev, applications, *, shop/*, allow
    p, role:dev, applications, delete, shop/db, deny
    g, role:lead, role:dev
    g, ada, role:lead
    g, "cn=ops,dc=example", role:admin`;
  const data = { "policy.csv": csv, "policy.extra.csv": "p, ada, logs, get, */*, allow" };
  const ada = identity("account", "ada");

  test.each([
    [ada, "applications sync shop/web", true],
    [ada, "applications action/apps/Deployment/restart shop/team/web", true],
    [ada, "applications delete shop/db", false],
    [ada, "applications get bank/web", false],
    [ada, "logs get bank/web", true],
    [identity("account", "admin"), "clusters create https://x", true],
    [identity("account", "admin"), "extensions invoke x", false],
    [identity("sso", "u1", ["cn=ops,dc=example"]), "projects delete shop", true],
    [identity("sso", "u1", ["unknown"]), "applications get shop/web", false],
    [undefined, "applications get shop/web", false],
  ])("%o may %s: %s", (who, request, expected) => expect(may(data, who, request)).toBe(expected));

  test("a provider's user cannot pass for the admin or a role", () => {
    for (const name of ["admin", "role:admin", "role:lead", "proj:shop:ci"]) {
      expect(may(data, identity("sso", name, [name]), "applications sync shop/web")).toBe(false);
    }
  });

  test("no deny takes back what the default role allows", () => {
    const open = { "policy.default": "role:readonly", "policy.csv": "p, ada, applications, get, *, deny" };
    expect([
      may(open, ada, "applications get a/b"),
      may(open, undefined, "logs get a/b"),
      may(open, ada, "applications sync a/b"),
    ]).toEqual([true, true, false]);
  });

  test("regex mode leaves the admin their rights", () => {
    const regex = {
      "policy.matchMode": "regex",
      "policy.csv": "p, ada, applications, get|sync, ^shop/web-\\d+$, allow",
    };
    expect([may(regex, ada, "applications sync shop/web-1"), may(regex, ada, "applications sync shop/web-x")]).toEqual([
      true,
      false,
    ]);
    expect(may(regex, identity("account", "admin"), "applications sync a/b")).toBe(true);
  });

  test("under regex the built-in roles grant nothing, and that is said", () => {
    const regex = {
      "policy.matchMode": "regex",
      "policy.default": "role:readonly",
      "policy.csv": "g, ada, role:admin",
    };
    expect([ada, undefined].map((who) => may(regex, who, "applications get a/b"))).toEqual([false, false]);
    expect(readPolicy(regex).rules.faults).toEqual([
      expect.stringContaining("role:readonly denies"),
      expect.stringContaining("role:admin denies"),
    ]);
  });

  test("a role grants through ten lines, and denies through any number", () => {
    const through = (length: number, lines: string) => {
      const chain = Array.from({ length }, (_, index) => `g, ${index ? `r${index}` : "ada"}, r${index + 1}`);
      return may({ "policy.csv": [...chain, lines].join("\n") }, ada, "logs get a/b");
    };
    expect([
      through(10, "p, r10, logs, get, *, allow"),
      through(11, "p, r11, logs, get, *, allow"),
      through(11, "p, ada, logs, get, *, allow\np, r11, logs, get, *, deny"),
    ]).toEqual([true, false, false]);
  });

  test("a regular expression that does not compile denies whoever reaches it, and nobody else", () => {
    const csv = "p, ada, applications, .*, .*, allow\np, ada, applications, sync, *, allow";
    const regex = { "policy.matchMode": "regex", "policy.csv": csv };
    expect(["sync", "get"].map((action) => may(regex, ada, `applications ${action} a/b`))).toEqual([false, true]);
    expect(readPolicy(regex).rules.faults).toEqual([expect.stringContaining("line 2")]);
  });

  test.each([
    ["p, ada, applications, get, shop/[a-z0-9]*, allow", false],
    ["p, ada, applications, get, shop/[a-z]*, allow", true],
    ["g, ada, role:readonly\np, ada, applications, get, shop/we*eb, deny", false],
    ["g, ada, role:readonly\np, ada, applications, get, shop/{web, deny", false],
    ["g, ada, role:readonly\np, ada, applications, get, shop/web\\, deny", false],
    ["p, ada , applications, get, */*, allow", false],
    ["g, ada, role:readonly\np, ada , applications, get, shop/[a-z0-9]* , deny", false],
    ["g, ada, role:admin\np, role:readonly, applications, get, shop/*, deny", false],
  ])("%j allows no more than in Argo CD", (lines, expected) => {
    expect(may({ "policy.csv": lines }, ada, "applications get shop/web")).toBe(expected);
  });

  test("a line that cannot be read is an error that names it", () => {
    expect(() => readPolicy({ "policy.csv": "\np, ada, applications, get, deny" })).toThrow(/policy\.csv, line 2/);
  });
});

describe("a project's roles", () => {
  test("reach only their own project, even under a default role", () => {
    const ci = identity("project", "proj:shop:ci");
    const data = { "policy.default": "role:readonly" };
    expect(
      ["applications sync shop/web", "projects get shop", "applications get bank/web", "clusters get https://x"].map(
        (request) => may(data, ci, request),
      ),
    ).toEqual([true, true, false, false]);
  });

  test("bind their groups, and grant nothing to other subjects", () => {
    const builder = identity("sso", "u1", ["builders"]);
    expect([may({}, builder, "applications sync shop/web"), may({}, builder, "applications sync bank/web")]).toEqual([
      true,
      false,
    ]);
    expect(may({}, identity("account", "eve"), "applications sync shop/web")).toBe(false);
  });

  const withRole = (...policies: string[]) => ({
    ...shop,
    spec: { roles: [...shop.spec.roles, { name: "more", policies }] },
  });

  test("grant nothing if one line cannot be read", () => {
    const broken = withRole("p, proj:shop:more, applications, *, shop/*, allow", "p, proj:shop:more, oops, deny");
    for (const role of ["ci", "more"])
      expect(may({}, identity("project", `proj:shop:${role}`), "applications sync shop/web", broken)).toBe(false);
  });

  test("deny to other subjects too", () => {
    const denying = withRole("p, proj:shop:ci, applications, sync, shop/db, deny");
    expect(may({}, identity("project", "proj:shop:ci"), "applications sync shop/db", denying)).toBe(false);
  });

  test("follow policy.matchMode", () => {
    const project = withRole(
      "p, proj:shop:more, applications, delete, shop/.*, allow",
      "p, proj:shop:more, applications, delete, shop/prod-.*, deny",
    );
    const answers = (data) =>
      ["test-db", "prod-db"].map((name) =>
        may(data, identity("project", "proj:shop:more"), `applications delete shop/${name}`, project),
      );
    expect([answers({}), answers({ "policy.matchMode": "regex" })]).toEqual([
      [false, false],
      [true, false],
    ]);
  });
});
