import { expect, test } from "vitest";
import { ANNOTATION, inlineVerdictsAfter, judgeInlineValues } from "../../model/index.ts";
import { shownApplication } from "../redact.ts";
import { refuseMasks, withHiddenValues } from "./write-back.ts";

const unjudged = (source: object) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name: "shop" },
  spec: { destination: {}, source: { repoURL: "https://ci:hunter2@git.example/a.git", ...source } },
});

/** As the controller leaves it after a render whose Secrets have these values. */
function judged(source: object, ...secretValues: string[]) {
  const application = unjudged(source);
  const inline = inlineVerdictsAfter(
    application,
    judgeInlineValues(application.spec, () => secretValues),
  );
  return {
    ...application,
    metadata: { name: "shop", annotations: { [ANNOTATION.state]: JSON.stringify({ inline }) } },
  };
}

const show = (stored, update = true) => shownApplication(stored, { update, logs: true });
const helmOf = ({ spec }) => spec.source.helm;

function afterEdit(stored, edit) {
  const sent = structuredClone(show(stored));
  edit(sent.spec.source);
  const { spec } = withHiddenValues(sent, show(stored), stored);
  refuseMasks({ spec });
  return spec.source;
}

test("a value is hidden however the chart spells it in the Secret", () => {
  const valuesObject = {
    a: 'quo"ted',
    b: "p@ss word",
    c: "in-a-login",
    pin: 4711,
    short: "x",
    replicas: 1,
    on: true,
    open: "blue",
  };
  const stored = judged(
    { helm: { valuesObject } },
    '{"a":"quo\\"ted"}',
    "db?p=p%40ss+word",
    `{"auth":"${btoa("me:in-a-login")}"}`,
    "pin=4711",
    "x",
    "1",
  );
  const hidden = "<hidden 1>";
  expect(helmOf(show(stored, false)).valuesObject).toEqual({
    ...valuesObject,
    a: hidden,
    b: hidden,
    c: hidden,
    pin: hidden,
    short: hidden,
  });
});

test("before a render, only those who may update see a value, and nobody one that is named like a password", () => {
  const stored = unjudged({ helm: { valuesObject: { dsn: "one", db: { password: "two" } } } });
  expect([true, false].map((update) => helmOf(show(stored, update)).valuesObject)).toEqual([
    { dsn: "one", db: { password: "<hidden 1>" } },
    { dsn: "<hidden 1>", db: { password: "<hidden 1>" } },
  ]);
});

test("a patch of Kustomize and a variable of Jsonnet are inline values too", () => {
  const patch = "- op: add\n  path: /data/a\n  value: c2VzYW1l\n";
  const source = {
    kustomize: { patches: [{ patch }] },
    directory: { jsonnet: { extVars: [{ name: "a", value: "sesame" }] } },
  };
  expect(JSON.stringify(show(judged(source, "sesame", "c2VzYW1l")))).not.toMatch(/sesame|c2VzYW1l/);
});

test("text that is edited around a mask keeps the value, its comments and the URL's password", () => {
  const values = '# the shop\ncolour: blue\ndsn: "sesame" # rotated\nlink: redis://:open@cache\n';
  const stored = judged({ helm: { values } }, "sesame");
  expect(helmOf(show(stored)).values).toBe(values.replace("sesame", "<hidden 1>").replace(":open", "<hidden>"));
  const edited = afterEdit(stored, ({ helm }) => (helm.values = helm.values.replace("blue", "red")));
  expect(edited).toEqual({ ...stored.spec.source, helm: { values: values.replace("blue", "red") } });
});

test("items that are moved or removed keep their own values", () => {
  const parameters = ["a", "b"].map((name) => ({ name, value: `secret-${name}` }));
  const stored = judged(
    { helm: { parameters, valuesObject: { keys: ["secret-a", "secret-b"] } } },
    "secret-a",
    "secret-b",
  );
  const { helm } = afterEdit(stored, ({ helm }) => {
    helm.parameters = [{ ...helm.parameters[1], forceString: true }, helm.parameters[0]];
    helm.valuesObject.keys.shift();
  });
  expect(helm).toEqual({
    parameters: [{ ...parameters[1], forceString: true }, parameters[0]],
    valuesObject: { keys: ["secret-b"] },
  });
});

test("a mask under another name is refused", () => {
  const stored = judged({ helm: { valuesObject: { dsn: "sesame" } } }, "sesame");
  expect(() => afterEdit(stored, ({ helm }) => (helm.valuesObject = { shown: helm.valuesObject.dsn }))).toThrow(
    "spec.source.helm.valuesObject.shown holds a mask",
  );
});
