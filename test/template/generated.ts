// Templates and YAML values for comparing with Go.
import fc from "fast-check";

const one = (...choices: string[]) => fc.constantFrom(...choices);
const text = (strings: TemplateStringsArray, ...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));

const FIELDS =
  "name blank seven zero half big yes no nothing absent list none rows base base.db base.db.port over.text".split(" ");
const constant = one('"a"', '""', "`b\\n`", "0", "2", "-1", "2.5", "1e7", "true", "false", "'c'");
const reference = fc.oneof(text`${one(".", "$.", "$.", "$.")}${one(...FIELDS)}`, one(".", "$v", "$v"));
const open = one("{{", "{{ ", "{{- ", "{{\n");
const close = one("}}", " }}", " -}}");
const action = (inside: fc.Arbitrary<string>) => text`${open}${inside}${close}`;
const keyword = (word: string) => action(fc.constant(word));

const grammar = fc.letrec<Record<string, string>>((tie) => {
  const [operand, pipeline, body] = [tie("operand"), tie("pipeline"), tie("body")];
  const unary = one(
    "not",
    "empty",
    "quote",
    "toString",
    "toJson",
    "kindOf",
    "list",
    "int",
    "float64",
    "print",
    "toYaml",
  );
  const binary = one(
    "and",
    "or",
    "default",
    "coalesce",
    "add",
    "maxf",
    "list",
    "print",
    "cat",
    "deepEqual",
    "eq",
    'printf "%v-%5v"',
  );
  const otherwise = fc.oneof(one(""), text`${keyword("else")}${body}`);
  const block = (head: fc.Arbitrary<string>, middle = otherwise) =>
    text`${action(head)}${body}${middle}${keyword("end")}`;
  const chained = (word: string) =>
    block(
      text`${one(word)} ${one("", "$v := ")}${pipeline}`,
      text`${action(text`else ${one(word)} ${pipeline}`)}${body}${otherwise}`,
    );
  const exit = text`${action(text`if ${pipeline}`)}${action(one("break", "continue"))}${keyword("end")}${body}`;
  const ranged = one("$.list", "$.none", "$.base", "$.rows", "3", "0", "until 2", "($.absent | default list)");
  return {
    operand: fc.oneof({ maxDepth: 2 }, constant, reference, reference, text`(${pipeline})`),
    pipeline: fc.oneof(
      operand,
      text`${unary} ${operand}`,
      text`${binary} ${operand} ${operand}`,
      text`${operand} | ${binary} ${operand} | ${unary}`,
    ),
    node: fc.oneof(
      { maxDepth: 3, depthSize: "medium" },
      fc.oneof(one("x", " ", " \n y\t", "}}", "{{/* c */}}", "{{- /* c */ -}}"), action(pipeline)),
      action(text`$v ${one(":=", "=")} ${pipeline}`),
      block(text`${one("if", "with")} ${pipeline}`),
      chained("if"),
      chained("with"),
      block(text`range ${one("", "$v := ", "$i, $v := ", "$v = ")}${ranged}`, fc.oneof(otherwise, exit)),
      action(text`template "shared" ${pipeline}`),
    ),
    body: fc.array(tie("node"), { minLength: 1, maxLength: 2 }).map((nodes) => nodes.join("")),
  };
});

export const templates = text`{{ define "shared" }}<{{ . }}{{ $ | kindOf }}>{{ end }}{{ $v := 1 }}${grammar.body}${grammar.body}{{ $v }}`;

const scalar = fc
  .array(
    one(
      ..."a b Z é 1 0 10 . - _ : # ' \" \\ ? , [ { * ! % @ ~ e x = y no null true 2024-01-02 😀 \t \n \n".split(" "),
      " ",
      " ",
      "some rather long words that go on and on ",
    ),
    { maxLength: 6 },
  )
  .map((parts) => parts.join(""));

export const yamlValues = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.constantFrom(null, true, 0, -1.5, 2500000, 1234567.5, 1e-7, 1e21),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(scalar, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;
