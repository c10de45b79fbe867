import { expect, test } from "vitest";
import { ANNOTATION } from "../kubernetes/names.ts";
import { secretFinder } from "./finder.ts";
import { markedValues, markedValuesBelow, withMarks } from "./marks.ts";

const VALUE = `p&ss "w'rd" *7`;
const finder = secretFinder([VALUE, "4417", "true", "line-one\nline-two"]);
const hidden = (text: string) => finder.replace(text, () => "#");

test("a value is found however a template spells it", () => {
  const spellings = [
    VALUE,
    JSON.stringify(VALUE).slice(1, -1),
    `p\\u0026ss \\"w'rd\\" *7`,
    `p&ss "w''rd" *7`,
    VALUE.replace(" ", "\n    "),
    "p%26ss+%22w%27rd%22+%2A7",
    ...["", "a", "ab"].map((before) => btoa(`${before}:${VALUE}!`)),
    btoa(`{"auth":"${btoa(`me:${VALUE}`)}"}`),
  ];
  expect(spellings.map((each) => hidden(`<${each}>`))).toEqual(spellings.map(() => "<#>"));
  expect(hidden("a: |\n  line-one\n  line-two\n")).toBe("a: |\n  #\n  #\n");
  expect(hidden("pin 4417, not 144170, true")).toBe("pin #, not 144170, true");
});

const workload = (env: object[], more: object[] = []) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: { template: { spec: { containers: [...more, { name: "web", env, ports: [{ containerPort: 4417 }] }] } } },
});
const dsn = (value: string) => ({ name: "DSN", value });
const marked = withMarks(workload([{ name: "MODE", value: "fast" }, dsn(`db://app:${VALUE}@db`)]), finder);

test("the marks give the values back, and hold none", () => {
  expect(markedValues([marked])).toEqual([VALUE, "4417"]);
  expect(JSON.stringify(marked.metadata)).not.toMatch(/p&ss|4417/);
});

test("another text at a marked place is secret as a whole, wherever its list has moved it", () => {
  const old = workload([dsn("db://app:earlier@db")], [{ name: "sidecar" }]);
  expect(markedValues([marked, old])).toEqual([VALUE, "db://app:earlier@db", "4417"]);
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "web-1" }, ...old.spec.template };
  expect(markedValuesBelow([marked], [pod])).toContain("db://app:earlier@db");
});

test("marks that cannot be read, or are too many, cover the whole object", () => {
  const damaged = { ...marked, metadata: { annotations: { [ANNOTATION.masked]: "{" } } };
  expect(markedValues([damaged])).toContain("fast");
  const many = withMarks(workload(Array.from({ length: 500 }, (_, at) => ({ name: `A${at}`, value: VALUE }))), finder);
  expect(JSON.stringify(many.metadata).length).toBeLessThan(200);
  expect(markedValues([many])).toContain(VALUE);
});
