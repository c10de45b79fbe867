// Tercet's own templates. Each is used where the ConfigMap has none of its name.
import { type MessageTemplate, readTemplate } from "../messages/template.ts";

const NAME = "{{.app.metadata.name}}";
const CAUSE = `
{{.why.summary}}{{with .why.detail}}
{{.}}{{end}}{{with .why.next}}
Next: {{.text}}{{with .command}}
{{.}}{{end}}{{end}}`;
const COMMIT = `{{with .commit}}
Revision {{.revision}}{{with .subject}}: {{.}}{{end}}{{with .author}} ({{.}}){{end}}{{end}}`;
const LINK = "{{with .link}}\n{{print .}}{{end}}";

const condition = (type: string): string =>
  `{{range .app.status.conditions}}{{if eq .type "${type}"}}\n{{.message}}{{end}}{{end}}`;

type Severity = "info" | "warning" | "error";

function template(name: string, severity: Severity, what: string, body: string): [string, MessageTemplate] {
  const title = `${NAME} ${what}`;
  const text = `${title}.${body}`;
  const parts = {
    message: text + LINK,
    email: { subject: title },
    teams: { summary: title },
    pagerduty: { title, body: text + LINK, urgency: severity === "error" ? "high" : "low" },
    pagerdutyv2: { summary: text, severity, source: NAME, url: "{{.link}}" },
    alertmanager: {
      labels: { alertname: name, application: NAME, namespace: "{{.app.metadata.namespace}}", severity },
      annotations: { summary: title, description: text },
      generatorURL: "{{.link}}",
    },
    github: { pullRequestComment: { content: text + LINK } },
  };
  return [name, { ...readTemplate(parts), isBuiltIn: true }];
}

export const BUILT_IN_TEMPLATES: readonly [string, MessageTemplate][] = [
  template("app-created", "info", "was added", "\nIt belongs to the project {{.app.spec.project}}."),
  template("app-deleted", "info", "was deleted", ""),
  template("app-deployed", "info", "is {{if .isRollback}}rolled back{{else}}deployed{{end}} and Healthy", COMMIT),
  template("app-health-degraded", "error", "is Degraded", CAUSE + COMMIT),
  template("app-sync-failed", "error", "failed to sync", CAUSE + COMMIT),
  template("app-sync-running", "info", "is syncing", COMMIT),
  template("app-sync-status-unknown", "warning", "cannot be compared with Git", CAUSE),
  template("app-sync-succeeded", "info", "has synced", COMMIT),
  template(
    "app-field-conflict",
    "warning",
    "shares a field with another controller",
    condition("FieldConflictWarning") + COMMIT,
  ),
  template(
    "app-prune-confirmation",
    "warning",
    "waits before it deletes objects",
    condition("PruneConfirmationWarning") + COMMIT,
  ),
  template(
    "app-rolled-back",
    "warning",
    "was rolled back",
    `{{with .app.status.operationState.operation.initiatedBy.username}}\n{{.}} asked for it.{{end}}{{if eq .why.state "problem"}}${CAUSE}{{end}}${COMMIT}`,
  ),
];
