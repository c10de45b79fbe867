// Which values a chart makes up, and what the cache may keep of a render.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeArchive } from "../../src/source/archive.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { chart, renderer, sourceRepository, template } from "./support.ts";

const chartOf = (name) => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`;

/** Two renders by processes that share nothing, and the made-up fields of the first. */
async function twice(source, options = {}) {
  const [first, second] = [await renderer().render(source, options), await renderer().render(source, options)];
  const generated = first.items.flatMap(({ object, generated = [] }) =>
    generated.map(({ path }) => `${object.metadata.name} ${path.at(-1)}`),
  );
  expect(second.digest).toBe(first.digest);
  return { ...first, generated: generated.sort() };
}

test("every kind of made-up value is found, and leaves the digest alone", async () => {
  const calls = {
    random: "randAlphaNum 20",
    piped: "12 | randAscii | b64enc",
    number: "randInt 0 2",
    bytes: "randBytes 8",
    uuid: "uuidv4",
    year: 'now | date "2006"',
    unix: "now.Unix",
    authority: '(genCA "a" 1).Cert',
    login: 'htpasswd "a" (randAlpha 8)',
    fromValues: "tpl .Values.password .",
    fromString: 'tpl "{{ now | date \\"2006\\" }}" .',
  };
  const fixed = { passedOn: ".Values.alert", encoded: ".Values.alert | b64enc", size: ".Values.size" };
  const lines = Object.entries({ ...calls, ...fixed }).map(([name, call]) => `\n  ${name}: {{ ${call} | quote -}}\n`);
  const packed = await writeArchive([
    { path: "sub/Chart.yaml", content: Buffer.from(chartOf("sub")) },
    { path: "sub/templates/a.yaml", content: Buffer.from(template("sub", '{ day: {{ now | date "2006-01-02" }} }')) },
  ]);
  const repo = sourceRepository({
    "web/Chart.yaml": chartOf("web"),
    "web/values.yaml": 'password: "{{ randAlphaNum 9 }}"\nalert: "since {{ now }}"\nsize: s\n',
    "web/templates/a.yaml": template("main", lines.join("").replaceAll("-}}", "}}")),
    "web/charts/sub-1.0.0.tgz": packed,
  });
  const first = await twice(repo.at("web"));
  expect(first.generated).toEqual([...Object.keys(calls).map((name) => `main ${name}`), "sub day"].sort());
  expect(first.warnings).toEqual([]);
  expect(first.objects.find(({ data }) => data.random).data.random).toMatch(/^[\dA-Za-z]{20}$/);
  expect((await twice(repo.at("web", { helm: { values: "size: m" } }))).digest).not.toBe(first.digest);
});

test("the order of keys and values, and a hook's made-up name, leave the digest alone", async () => {
  const repo = sourceRepository({
    "web/Chart.yaml": chartOf("web"),
    "web/values.yaml": { hosts: Object.fromEntries("abcdefghij".split("").map((name) => [name, { name }])) },
    "web/templates/a.yaml": template(
      "main",
      '{ a: {{ keys .Values.hosts | join "-" }}, b: "{{ range values .Values.hosts }}{{ .name }}{{ end }}" }',
    ),
    "web/templates/b.yaml": template(
      "run-{{ randAlpha 5 | lower }}\n  annotations: { helm.sh/hook: pre-install }",
      "{}",
    ),
  });
  const first = await twice(repo.at("web"));
  expect(first.warnings).toEqual([]);
  expect((await twice(repo.at("web", { helm: { values: "hosts: {a: {name: z}}" } }))).digest).not.toBe(first.digest);
});

test("a chart that Kustomize inflates has its made-up values found", async () => {
  const repo = sourceRepository({
    "web/kustomization.yaml": { helmCharts: [{ name: "db", valuesInline: { day: '{{ now | date "2006" }}' } }] },
    "web/charts/db/Chart.yaml": chartOf("db"),
    "web/charts/db/values.yaml": "{}",
    "web/charts/db/templates/a.yaml": template("db", '{ key: {{ randAlpha 9 }}, day: "{{ tpl .Values.day . }}" }'),
  });
  const { generated } = await twice(repo.at("web"), { settings: { "kustomize.buildOptions": "--enable-helm" } });
  expect(generated).toEqual(["db day", "db key"]);
});

test("a made-up name, and a chart that refuses the stand-ins, give a warning without values", async () => {
  const repo = sourceRepository({
    "web/Chart.yaml": chartOf("web"),
    "web/templates/a.yaml": template("run-{{ randAlpha 9 | lower }}", "{}"),
    "picky/Chart.yaml": chartOf("picky"),
    "picky/templates/a.yaml": `{{ $key := randAlpha 20 }}{{ if contains "_" $key }}{{ fail "no" }}{{ end }}\n${template("db", "{ key: {{ $key }} }")}`,
  });
  expect((await twice(repo.at("web"))).warnings[0].message).toContain("gets a new name");
  const { warnings, generated, data } = await twice(repo.at("picky"));
  expect(generated).toEqual(["db key"]);
  expect(warnings[0].message).toContain("keeps /data/key even when Git changes");
  expect(warnings[0].message).not.toContain(data.key);
});

test("a restart reuses a render from the disk, where it is sealed and never holds a Secret", async () => {
  const repo = sourceRepository({
    ...chart("open", "open"),
    "secret/Chart.yaml": chartOf("secret"),
    "secret/templates/a.yaml": template("db", "{ password: {{ .Values.password }} }", "Secret"),
  });
  const sources = ["open", "secret"].map((path) => repo.at(path, { helm: { values: "password: correct-horse" } }));
  const { render, cacheDirectory } = renderer();
  for (const source of sources) await render(source);

  const folder = join(cacheDirectory, "renders-v2");
  const stored = readdirSync(folder).map((name) => join(folder, name));
  expect([folder, ...stored].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  expect(readFileSync(stored[0], "latin1")).not.toMatch(/correct-horse|"objects"/);
  const restarted = renderer(cacheDirectory);
  for (const source of sources) await restarted.render(source);
  expect(restarted.rendered).toEqual(["secret"]);

  writeFileSync(stored[0], "damaged");
  expect((await renderer(cacheDirectory).render(sources[0])).data).toEqual({ password: "correct-horse" });
});

test("renders in the cache's first format are removed", async () => {
  const cacheDirectory = scratch();
  mkdirSync(join(cacheDirectory, "renders"));
  writeFileSync(join(cacheDirectory, "renders", "old"), "correct-horse");
  renderer(cacheDirectory);
  await until("they are gone", () => !existsSync(join(cacheDirectory, "renders")));
  expect(readdirSync(cacheDirectory)).not.toContain("renders");
});
