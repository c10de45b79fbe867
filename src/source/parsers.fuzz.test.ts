import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import semver from "semver";
import { describe, expect } from "vitest";
import { damaged, holds, outcome, soup, withstands } from "../../test/support/fuzz.ts";
import { DEFAULT_LIMITS, TercetError, toYaml } from "../model/index.ts";
import { locationOf, parseGitUrl, sameOrigin, sameRepository } from "./fetch/access/index.ts";
import { readArchive, writeArchive } from "./archive.ts";
import { expandVariables } from "./render/facts.ts";
import { parseListing } from "./fetch/git/listing.ts";
import { Refs } from "./fetch/git/refs.ts";
import { submoduleUrl } from "./fetch/git/submodules.ts";
import { joinWithin } from "./paths.ts";
import { releasesIn } from "./fetch/registry/chart-repository.ts";
import { jsonnetImports } from "./tools/jsonnet-imports.ts";
import { parseRemoteBase } from "./tools/kustomize/references.ts";
import { redact, sensitiveValues } from "./render/redact.ts";
import { highestMatch, isRange } from "./fetch/version-range.ts";
import { pushAffects, readWebhook } from "./index.ts";

const SHA = "a".repeat(40);

describe("version ranges", () => {
  const TOKENS = [..."01.x*-+v, <>=~^".split(""), "!=", "||", " - ", "1.2.3", "rc", "9".repeat(15)];
  withstands(
    "ranges",
    (text) => [
      isRange(text),
      highestMatch(text, [text, "1.2.3-rc.1"]),
      highestMatch(">0-0", [`1.0.0-${text}`, "1.0.0-1"]),
    ],
    TOKENS,
  );
  const version = fc.tuple(fc.integer({ min: 1, max: 3 }), fc.nat(2), fc.nat(2)).map((parts) => parts.join("."));
  const comparison = fc
    .tuple(fc.constantFrom("", ">", ">=", "<", "<=", "~", "^"), version, fc.constantFrom(1, 3, 5))
    .map(([operator, text, length]) => operator + text.slice(0, length));
  const list = (item, separator) =>
    fc.array(item, { minLength: 1, maxLength: 2 }).map((items) => items.join(separator));
  holds(
    "agree with npm's on releases",
    fc.property(list(list(comparison, " "), " || "), fc.array(version), (range, versions) => {
      expect(highestMatch(range, versions)).toBe(semver.maxSatisfying(versions, range) ?? undefined);
    }),
  );
});

describe("Git", () => {
  const readRefs = (text) => [new Refs(text, "repo").commitOf("1.x"), new Refs(text, "repo").whyNot("main")];
  withstands("references", readRefs, [
    `${SHA}\t`,
    "a",
    "\t",
    "\n",
    "HEAD",
    "refs/tags/",
    "refs/heads/",
    "1.0.0",
    "^{}",
  ]);
  holds(
    "a revision gives an advertised commit, or a reason",
    fc.property(soup(["main", "v1.0.0", "refs/", "heads/", "HEAD", "^", "1", "constructor", "-"], 3), (revision) => {
      const refs = new Refs(
        `${SHA}\tHEAD\n${SHA}\trefs/heads/main\n${"b".repeat(40)}\trefs/tags/v1.0.0\n${SHA}\trefs/tags/v1.0.0^{}\n`,
        "repo",
      );
      expect(refs.commitOf(revision) ?? refs.whyNot(revision)).toMatch(/^(?:a{40}$|there is no|no tag)/);
    }),
  );
  const record = fc.tuple(
    fc.constantFrom("100644 blob", "120000 blob", "040000 tree", "160000 commit"),
    soup([..."a/.\t\n".split(""), "..", ".GIT"], 3),
  );
  const names = (entry) => [...(entry.children?.values() ?? [])].flatMap((child) => [child.name, ...names(child)]);
  holds(
    "a listing is refused, or has every entry under a safe name",
    fc.asyncProperty(fc.array(record, { maxLength: 4 }), async (records) => {
      fc.pre(records.every(([, path]) => !path.includes("\0")));
      const output = records.map(([kind, path]) => `${kind} ${SHA}       1\t${path}\0`).join("");
      const listing = await parseListing(Buffer.from(output), "repo").catch((error) => error);
      if (listing instanceof TercetError) return;
      expect(names(listing.root).filter((name) => !/^(?:\.{0,2}|\.git)$|\//i.test(name))).toHaveLength(records.length);
    }),
  );
});

describe("URLs and paths", () => {
  const TOKENS = [
    "https://",
    "ssh://",
    "file://",
    "git::",
    "ext::",
    "github.com",
    "host",
    "..",
    "_git/",
    ".git",
    "?ref=",
    ..."@:/[]-.%\\ 1".split(""),
  ];
  withstands("Git URLs", (text) => [sameOrigin(text, text), parseGitUrl(text)], TOKENS);
  withstands("the same repository", (text) => sameRepository(text, text), TOKENS, [["https://host/a", "/", "b"]]);
  withstands("Kustomize references", parseRemoteBase, TOKENS);
  withstands("variables", (text) => expandVariables(text, () => ""), "${}a1".split(""), [["", "1${", ""]]);
  holds(
    "variables expand as the plain expression has it",
    fc.property(soup("$${}a1".split("")), (text) => {
      const plain = text.replace(/\$(?:\{([^}]*)\}|([$*#@!?\d-]|\w+))/g, (_, braced, bare) =>
        (braced ?? bare) === "$" ? "$" : `<${braced ?? bare}>`,
      );

      expect(expandVariables(text, (name) => `<${name}>`)).toBe(plain);
    }),
  );
  holds(
    "no URL that is taken can be an option, or name a transport helper",
    fc.property(soup(TOKENS, 6), (text) => {
      const { url = "/", host = "", transport } = locationOf(text) ?? {};
      expect(url).not.toMatch(/^-|^[\w+.-]+::|^ssh:\/\/-/);
      if (transport === "ssh") expect(host).not.toMatch(/^-/);
    }),
    2000,
  );
  holds(
    "a relative submodule stays on its parent's server",
    fc.property(
      fc.constantFrom("https://host/a/b", "ssh://git@host/a", "git@host:a/b"),
      soup([...TOKENS, "../"], 6),
      (parent, rest) => {
        expect(locationOf(submoduleUrl(parent, `../${rest}`))?.host ?? "host").toBe("host");
      },
    ),
  );
  holds(
    "a joined path stays inside the root",
    fc.property(soup(["a", "..", "/", ".", "../", "\0"]), (written) => {
      const path = outcome(() => joinWithin("a/b", written, "The path"));
      if (typeof path === "string") expect(path).not.toMatch(/^\/|(?:^|\/)\.\.(?:\/|$)/);
    }),
  );
  holds(
    "a remote base comes apart into what it was made of",
    fc.property(
      fc.constantFrom("https://host/a/b", "git@host:a/b.git", "ssh://git@host:22/a/b/c"),
      fc.stringMatching(/^[a-c]{1,3}(?:\/[a-c.]{1,3}){0,2}$/),
      fc.string(),
      (url, path, revision) => {
        expect(parseRemoteBase(`${url}//${path}?ref=${encodeURIComponent(revision)}`)).toEqual({ url, path, revision });
      },
    ),
  );
});

describe("Jsonnet", () => {
  const TOKENS = ["import ", "importstr", "|||", "|||\n", "/*", "*/", "//", ..."\"'@\\#\n a(".split("")];
  withstands("imports", jsonnetImports, TOKENS, [
    ["", "/* ", ""],
    ['"', '\\"', ""],
    ["|||\n", " ", ""],
  ]);
  const text = soup(TOKENS, 4);
  const inert = fc.oneof(
    text.map((inner) => JSON.stringify(inner)),
    text.map((inner) => `@'${inner.replaceAll("'", "''")}'`),
    text.map((inner) => `/* ${inner.replaceAll("*/", "* /")} */`),
    text.map((inner) => `# ${inner.replaceAll("\n", " ")}\n`),
    text.map((inner) => `|||\n  a${inner.replaceAll("\n", "\n  ")}\n |||`),
  );
  holds(
    "every import is found, and none inside a string or a comment",
    fc.property(fc.array(fc.tuple(inert, text), { maxLength: 4 }), (parts) => {
      const code = parts.map(([before, path]) => `${before} + importstr ${JSON.stringify(path)}`).join(" + ");
      expect(jsonnetImports(code).map(({ path }) => path)).toEqual(parts.map(([, path]) => path));
    }),
  );
});

describe("archives", () => {
  const read = async (bytes) => {
    const entries = [];
    for await (const { path, content } of readArchive(bytes, "a.tgz", DEFAULT_LIMITS)) entries.push({ path, content });
    return entries;
  };
  const path = fc
    .array(fc.constantFrom("a", "é", "long".repeat(30)), { minLength: 1, maxLength: 4 })
    .map((steps) => steps.join("/"));
  const content = fc.constantFrom(0, 1, 511, 512, 513).map((size) => Buffer.alloc(size, "x"));
  const files = fc.array(fc.record({ path, content }, { noNullPrototype: true }), { minLength: 1, maxLength: 3 });
  holds(
    "files survive being packed",
    fc.asyncProperty(files, async (given) => {
      expect(await read(await writeArchive(given))).toEqual(given);
    }),
    40,
  );
  const edits = fc.array(
    fc.tuple(
      fc.oneof(fc.nat(160), fc.constantFrom(0, 1, 2, 134, 156)),
      fc.constantFrom(..."./\0\x80\xff012357xgLKSZ".split("")),
    ),
    { maxLength: 4 },
  );
  holds(
    "a damaged one is refused, or stays inside its root",
    fc.asyncProperty(files, edits, fc.nat(6000), fc.boolean(), async (given, changes, length, zipped) => {
      const bytes = gunzipSync(await writeArchive(given));
      for (const [at, character] of changes) bytes.write(character, at, "latin1");
      // With a right checksum, the damage reaches further.
      const sum = bytes
        .fill(" ", 148, 156)
        .subarray(0, 512)
        .reduce((total, byte) => total + byte, 0);
      bytes.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
      const cut = bytes.subarray(0, length);
      const entries = await read(zipped ? gzipSync(cut) : cut).catch((error) =>
        error instanceof TercetError ? [] : Promise.reject(error),
      );
      for (const entry of entries) expect(entry.path).not.toMatch(/^\/|(?:^|\/)\.\.(?:\/|$)/);
    }),
    100,
  );
});

holds(
  "a damaged chart index gives releases or a reason",
  fc.property(
    damaged({ entries: { db: [{ version: "1.0.0" }], web: [{ version: "1.0.0", urls: ["a"], digest: "a" }] } }),
    (index) => {
      const found = outcome(() => releasesIn(toYaml(index), "https://host", "web", DEFAULT_LIMITS));
      if (Array.isArray(found))
        expect(found.map(({ version, url }) => typeof version + typeof url)).toContain("stringstring");
    },
  ),
);

withstands(
  "a tool's message",
  (text) => redact("it failed", sensitiveValues(text)),
  ["password: ", "data:", "a", ...'\n "[{:'.split("")],
  [["[", "\n", ""]],
);

describe("webhooks", () => {
  const url = "https://git.example.test/a";
  const BODIES = [
    [
      { "x-github-event": "push" },
      { ref: "refs/heads/main", repository: { html_url: url, ssh_url: url, default_branch: "main" } },
    ],
    [{ "x-gitlab-event": "Push Hook" }, { event_name: "push", ref: "refs/tags/1.0.0", project: { web_url: url } }],
    [
      { "x-hook-uuid": "a", "x-event-key": "repo:push" },
      {
        repository: { links: { html: { href: url } } },
        push: { changes: [{ new: { type: "branch", name: "main" } }] },
      },
    ],
    [
      { "x-event-key": "repo:refs_changed" },
      { repository: { links: { clone: [{ href: url }] } }, changes: [{ ref: { id: "refs/heads/main" } }] },
    ],
    [
      { "x-vss-activityid": "a" },
      {
        eventType: "git.push",
        resource: { refUpdates: [{ name: "refs/heads/main" }], repository: { remoteUrl: url } },
      },
    ],
  ];
  const deliver = (headers, text, secrets = {}) =>
    readWebhook({ header: (name) => headers[name], body: Buffer.from(text) }, secrets);
  const form = { "x-github-event": "push", "content-type": "application/x-www-form-urlencoded" };
  withstands("bodies", (text) => deliver(form, text), ["payload=", "%7B", ...'{}[]"%&+:'.split("")]);
  holds(
    "a damaged push is a push of texts or none, and never passes a secret",
    fc.property(
      fc.oneof(...BODIES.map(([headers, body]) => fc.tuple(fc.constant(headers), damaged(body)))),
      ([headers, body]) => {
        const { push } = deliver(headers, JSON.stringify(body));
        expect(deliver(headers, JSON.stringify(body), { "webhook.github.secret": "a" }).outcome).toBe("refused");
        if (!push) return;
        expect([...push.urls, ...push.refs].filter((item) => typeof item !== "string")).toEqual([]);
        expect(pushAffects(push, { spec: { source: { repoURL: "https://git.example.test/other" } } })).toBe(false);
      },
    ),
  );
});
