import type { ComponentProps, ReactNode } from "react";
import { useGet } from "../api/cache.ts";
import { ARGO } from "../api/http.ts";
import { useProjects } from "../api/rights.ts";
import type { ClusterItem, ItemList, Validation } from "../api/types.ts";
import { Check, Field } from "../kit/Fields.tsx";
import type { Path } from "../text/changes.ts";
import { valueAt, withOption, withText, withValue } from "./draft.ts";
import { SourceFields } from "./SourceFields.tsx";

interface FormProps {
  /** Absent while the YAML does not parse. */
  draft?: object;
  isNew: boolean;
  problems: Validation["problems"];
  onChange: (draft: unknown) => void;
}

const AUTOMATED = ["spec", "syncPolicy", "automated"];
const OPTIONS = ["spec", "syncPolicy", "syncOptions"];

function Policy({ draft, onChange }: FormProps): ReactNode {
  const set = (path: Path, value: unknown): void => onChange(withValue(draft, path, value));
  const automated = valueAt(draft, AUTOMATED);
  const isAutomated = automated != null && valueAt(automated, ["enabled"]) !== false;
  const options = valueAt(draft, OPTIONS);
  const flag = (name: string, label: string, hint: string): ReactNode => (
    <Check
      checked={valueAt(automated, [name]) === true}
      disabled={!isAutomated}
      hint={hint}
      onChange={(on) => set([...AUTOMATED, name], on || undefined)}
    >
      {label}
    </Check>
  );
  const option = (name: string, label: string): ReactNode => (
    <Check
      checked={Array.isArray(options) && options.includes(`${name}=true`)}
      onChange={(on) => set(OPTIONS, withOption(options, name, on))}
    >
      {label}
    </Check>
  );
  return (
    <fieldset>
      <legend>Sync policy</legend>
      <div className="whole">
        <Check
          checked={isAutomated}
          hint="Sync whenever Git changes."
          onChange={(on) => set(AUTOMATED, withValue(automated ?? {}, ["enabled"], on ? undefined : false))}
        >
          Automated
        </Check>
      </div>
      {flag("prune", "Prune", "Delete what has left Git.")}
      {flag("selfHeal", "Self-heal", "Undo changes in the cluster.")}
      {option("CreateNamespace", "Create the namespace")}
      {option("ServerSideApply", "Apply server-side")}
    </fieldset>
  );
}

/** The common fields of an Application. Whatever else its YAML has is left as it is. */
export function Form(props: FormProps): ReactNode {
  const { draft, isNew, problems, onChange } = props;
  const projects = useProjects().usable;
  const clusters = useGet<ItemList<ClusterItem>>(`${ARGO}/clusters`).data?.items;
  function field(label: string, path: Path, extra: Partial<ComponentProps<typeof Field>> = {}): ReactNode {
    const value = valueAt(draft, path);
    const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
    // An empty field has not been filled in yet, which the list of problems says.
    const problem =
      text && problems.find((each) => each.severity === "error" && String(each.path) === String(path))?.message;
    return (
      <Field
        label={label}
        value={text}
        problem={problem || undefined}
        onChange={(typed) => onChange(withText(draft, path, typed))}
        {...extra}
      />
    );
  }
  const has = (...path: Path): boolean => valueAt(draft, path) !== undefined;
  const several = valueAt(draft, ["spec", "sources"]);
  const sources = Array.isArray(several) ? several.map((_, index) => ["spec", "sources", index]) : [["spec", "source"]];
  const byName = has("spec", "destination", "name");
  return (
    <fieldset className="card padded form" disabled={!draft}>
      <fieldset>
        <legend>Application</legend>
        {field("Name", ["metadata", "name"], { readOnly: !isNew })}
        {field("Project", ["spec", "project"], { suggestions: projects })}
      </fieldset>
      {sources.map((source, index) => (
        <fieldset key={index}>
          <legend>Source {sources.length > 1 && index + 1}</legend>
          <SourceFields draft={draft} source={source} field={field} onChange={onChange} />
        </fieldset>
      ))}
      <fieldset>
        <legend>Destination</legend>
        {field(byName ? "Cluster name" : "Cluster URL", ["spec", "destination", byName ? "name" : "server"], {
          suggestions: clusters?.map(({ name, server }) => (byName ? name : server)),
        })}
        {field("Namespace", ["spec", "destination", "namespace"])}
      </fieldset>
      <Policy {...props} />
    </fieldset>
  );
}
