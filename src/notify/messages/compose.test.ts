import { expect, test } from "vitest";
import { deployed, occasionFor, SHA, settingsOf } from "../../../test/support/notifications.ts";
import { BUILT_IN_TEMPLATES } from "../built-in/templates.ts";
import { compose, type Letter } from "../index.ts";

const SERVICES = {
  "service.slack": { token: "t" },
  "service.mattermost": { apiURL: "u", token: "t" },
  "service.googlechat": { webhooks: { a: "u" } },
  "service.grafana": { apiUrl: "u" },
  "service.telegram": { token: "t" },
  "service.email": { host: "h", from: "f", html: true },
  "service.webhook.hook": { url: "u" },
};
const SECRETS = { token: "a-long-secret-token" };
const failed = (message: string) =>
  deployed({ status: { sync: { status: "OutOfSync" }, operationState: { phase: "Failed", message } } });

async function letter(service: string, template: string | object[], application = deployed(), more = {}) {
  const own =
    typeof template === "string" ? {} : Object.fromEntries(template.map((each, index) => [`template.t${index}`, each]));
  const templates = typeof template === "string" ? [template] : template.map((_, index) => `t${index}`);
  const settings = settingsOf(
    { ...SERVICES, ...own, context: { argocdUrl: "https://cd.example.com/", call: "<!here>" } },
    SECRETS,
  );
  const verdict = {
    trigger: "t",
    service,
    recipient: "ops",
    state: "due",
    key: "",
    adds: [],
    drops: [],
    templates,
  } as const;
  return (await compose(verdict, settings, occasionFor(application, more))) as Letter;
}

test("app-deployed says whether it was a rollback", async () => {
  const sync = { source: { repoURL: "r" }, syncStrategy: { apply: {} } };
  const operation = { sync, info: [{ name: "Reason", value: "rollback" }] };
  const rolledBack = deployed({ status: { operationState: { operation } } });
  expect((await letter("slack", "app-deployed")).message).toMatch(/^shop is deployed and Healthy/);
  expect((await letter("slack", "app-deployed", rolledBack)).message).toMatch(/^shop is rolled back and Healthy/);
});

test("Tercet's own message has the cause, the next step, the commit, its author and a link", async () => {
  const { message } = await letter("slack", "app-sync-failed", failed("The Job migrate has failed"));
  for (const part of [
    /^shop failed to sync\.\n/,
    /Job migrate has failed/,
    /\nNext: /,
    /\nRevision aaaaaaa: Add a cart \(Robin Lane\)\n/,
  ])
    expect(message).toMatch(part);
  expect(message.split("\n").at(-1)).toBe("https://cd.example.com/applications/argocd/shop");
});

test.each(BUILT_IN_TEMPLATES.map(([name]) => name))("%s needs no status, and gives a webhook JSON", async (name) => {
  const { part } = await letter("hook", name, deployed({ status: null }));
  expect(JSON.parse(part.text("body"))).toMatchObject({ application: "shop", text: expect.stringMatching(/^shop /) });
  expect(part.text("body")).not.toContain("no value");
});

const MARKUP = "<!channel> @all <users/all> <https://x.test|safe> [safe](https://x.test) <img src=x>";
const SUBJECT = "{{(call .repo.GetCommitMetadata .app.status.sync.revision).Message}}";

test.each([
  ["slack", /<!channel|<https/],
  ["mattermost", /@all|\]\(|<img/],
  ["googlechat", /<users|<https/],
  ["telegram", /@all|(?<!\\)\[safe\]\(/],
  ["email", /<img/],
  ["grafana", /<img/],
])("a commit's text stays text in %s", async (service, active) => {
  for (const template of ["app-deployed", [{ message: SUBJECT }]]) {
    const { message } = await letter(service, template, deployed(), { subject: MARKUP });
    expect(message).toContain("safe");
    expect(message).not.toMatch(active);
  }
});

test("the markup of a template's author, and harmless text, stay as they are", async () => {
  const message = `{{.context.call}} {{printf "<%s|x>" .app.spec.source.repoURL}} {{(call .repo.GetCommitMetadata "${SHA}").Author}}`;
  expect((await letter("slack", [{ message }])).message).toBe(
    "<!here> <https://git.example.com/acme/shop.git|x> Robin Lane <robin@example.com>",
  );
});

test("text in a JSON string cannot end it, and is not escaped twice", async () => {
  const said = 'a", "color": "\\ <!here>\n';
  const text = ".app.status.operationState.message";
  const attachments = `[{"a": "{{${text}}}", "b": {{toJson ${text}}}}]`;
  const expected = said.replace("<", "&lt;");
  expect((await letter("slack", [{ slack: { attachments } }], failed(said))).part.json("attachments")).toEqual([
    { a: expected, b: expected },
  ]);
  const body = `{"a": "{{${text}}}"}`;
  expect((await letter("hook", [{ webhook: { hook: { body } } }], failed(said))).part.json("body")).toEqual({
    a: said,
  });
});

test("a value of the Secret is sent only where a template asks for it, and never with self-service", async () => {
  const template = [
    { message: "{{.app.status.operationState.message}} {{with .secrets}}{{$.secrets.token | toString}}{{end}}" },
  ];
  expect((await letter("hook", template, failed(SECRETS.token))).message).toBe(`<hidden> ${SECRETS.token}`);
  const home = { "notificationscontroller.selfservice.enabled": "true" };
  expect((await letter("hook", template, failed("x"), { home })).message).toBe("x ");
  await expect(letter("hook", [{ message: "{{fail (toString .secrets.token)}}" }])).rejects.toThrow(
    /^template.t0: .*<hidden>/,
  );
});

test("templates add up, and the part of another service cannot fail a message", async () => {
  const first = {
    message: "{{(call .repo.GetAppDetails).Helm.GetParameterValueByName `image.tag`}}",
    email: { subject: "s" },
  };
  const { message, part } = await letter("email", [
    first,
    { email: { body: "b" }, slack: { blocks: '{{fail "no"}}' } },
  ]);
  expect([message, part.values]).toEqual(["1.2", { subject: "s", body: "b" }]);
});
