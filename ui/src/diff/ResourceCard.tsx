import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ResourceReport, WordedField } from "../api/types.ts";
import { useApp } from "../application/context.ts";
import { offersFor } from "../application/facts.ts";
import { Notice } from "../kit/States.tsx";
import { CopyButton, Facts, Snippet, Some } from "../kit/Text.tsx";
import { appPath } from "../text/links.ts";
import { objectId, objectName } from "../text/objects.ts";
import { toYaml } from "../text/yaml.ts";
import { fateOf, ignoreRuleOf, REASONS } from "./report.ts";
import { StateHeads, ThreeValues } from "./ThreeValues.tsx";

function Story({ field }: { field: WordedField }): ReactNode {
  const [{ app, may, ask }, rule] = [useApp(), ignoreRuleOf(field)];
  if (!field.words) return null;
  const { why, who, sync } = field.words;
  return (
    <div className="story">
      <Facts
        of={[
          ["Why", why],
          ["Who", who?.replace(/ \(\d{4}-\S+\)/, "")],
          ["Sync", sync],
        ]}
      />
      {rule &&
        (offersFor(app, may).edit ? (
          <button type="button" className="small" onClick={() => ask({ kind: "suggestion", snippet: rule })}>
            Ignore this field…
          </button>
        ) : (
          <CopyButton text={rule} label="Copy ignore rule" />
        ))}
    </div>
  );
}

function FieldRow({ field, mode }: { field: WordedField; mode: ResourceReport["applyMode"] }): ReactNode {
  const { label, path, reason, manager, rule } = field;
  const { tone, meaning } = REASONS[reason];
  return (
    <div className="field-row" role="group" aria-label={label}>
      <div className="field-name">
        <code title={path}>{label.split(/(?=[.[])/).flatMap((part, index) => [<wbr key={index} />, part])}</code>
        <span className="row">
          <span className={`tag ${tone}`} title={meaning}>
            {reason}
          </span>
          {manager && <small>by {manager}</small>}
          {rule && <small>rule: {rule}</small>}
        </span>
      </div>
      <ThreeValues field={field} mode={mode} />
      <Story field={field} />
    </div>
  );
}

export function ResourceCard({ resource }: { resource: ResourceReport }): ReactNode {
  const { fields, message, unconfirmed, manifest, origin, applyMode } = resource;
  const { tone, words } = fateOf(resource);
  return (
    <section className="card resource" aria-label={objectName(resource)}>
      <header>
        <h2>
          <Link href={appPath(useApp().id, "resources", { node: objectId(resource) })}>{objectName(resource)}</Link>
        </h2>
        <span className={`tag ${tone}`}>{words}</span>
        {origin && <small className="origin">{origin}</small>}
      </header>
      {message && <Notice tone={tone === "bad" ? "warn" : "quiet"}>{message}</Notice>}
      {unconfirmed && (
        <Notice tone="quiet" title="The server could not confirm this verdict.">
          {unconfirmed}
        </Notice>
      )}
      {fields.length > 0 && (
        <div className="field-heads" aria-hidden="true">
          <span className="heads">Field</span>
          <StateHeads />
        </div>
      )}
      <Some of={fields} step={40} noun="field">
        {(field) => <FieldRow key={field.reason + field.label + field.path} field={field} mode={applyMode} />}
      </Some>
      {manifest !== undefined && (
        <details className="padded">
          <summary>Manifest</summary>
          <Snippet text={toYaml(manifest)} />
        </details>
      )}
    </section>
  );
}
