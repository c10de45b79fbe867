import { type ReactNode, useState } from "react";
import { useGet } from "../api/cache.ts";
import { ARGO } from "../api/http.ts";
import type { ItemList, RepositoryItem } from "../api/types.ts";
import { Field, Switch } from "../kit/Fields.tsx";
import { useSettled } from "../kit/hooks.ts";
import { WorkButton } from "../kit/WorkButton.tsx";
import {
  asKind,
  byVersion,
  type Charts,
  type Choices,
  contentsUrl,
  foldersOf,
  isWhole,
  KINDS,
  type Refs,
  registeredAs,
} from "./choices.ts";
import { valueAt, withValue } from "./draft.ts";
import "./source.css";

type Path = readonly (string | number)[];

interface SourceProps {
  draft?: object;
  source: Path;
  field: (label: string, path: Path, extra?: Partial<Parameters<typeof Field>[0]>) => ReactNode;
  onChange: (draft: unknown) => void;
}

const SETTLED_MS = 300;

function textAt(value: unknown, ...path: Path): string {
  const found = valueAt(value, path);
  return typeof found === "string" || typeof found === "number" ? String(found) : "";
}

/** A list of its own, since a field's suggestions hide all that does not match what it holds. */
function Picker({
  label,
  choices,
  value,
  onPick,
}: {
  label: string;
  choices?: Choices;
  value: string;
  onPick: (value: string) => void;
}): ReactNode {
  if (!choices) return null;
  const groups = Object.entries(choices).filter(([, values]) => values?.length);
  if (groups.length === 0) return <small>It lists no {label.toLowerCase()}.</small>;
  const isListed = groups.some(([, values]) => values?.includes(value));
  return (
    <select
      aria-label={label}
      className="picker"
      value={isListed ? value : ""}
      onChange={(event) => onPick(event.target.value)}
    >
      <option value="" disabled>
        {label}…
      </option>
      {groups.map(([heading, values]) => (
        <optgroup key={heading} label={heading}>
          {values?.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}

interface Contents {
  /** Charts or folders. */
  readonly places?: Choices;
  readonly revisions?: Choices;
  readonly error?: Error | null;
  readonly isFetching: boolean;
  readonly retry: () => void;
}

function useContents(draft: unknown, source: unknown, isAsked: boolean): Contents {
  const [url, chart, revision] = [textAt(source, "repoURL"), textAt(source, "chart"), textAt(source, "targetRevision")];
  const appProject = useSettled(textAt(draft, "spec", "project"), SETTLED_MS);
  const name = [textAt(draft, "metadata", "namespace"), textAt(draft, "metadata", "name")].filter(Boolean).join("/");
  const appName = useSettled(name, SETTLED_MS);
  const isChart = valueAt(source, ["chart"]) !== undefined;
  const isArtifact = !isChart && url.startsWith("oci://");
  const isIndex = isChart && /^https?:/i.test(url);
  const isGit = !isChart && !isArtifact;
  const at = (what: string, more = {}): string => contentsUrl(url, what, { appProject, ...more });
  const refs = useGet<Refs>(at(isArtifact ? "oci-tags" : "refs"), { enabled: isAsked && !isChart });
  const charts = useGet<Charts>(at("helmcharts"), { enabled: isAsked && isIndex });
  const hasFolders = isAsked && isGit && refs.data !== undefined && isWhole(revision, refs.data);
  const folders = useGet<ItemList<{ path: string; type: string }>>(
    at("apps", { appName, revision, directories: true }),
    { enabled: hasFolders },
  );
  const asked = [isChart ? charts : refs, ...(hasFolders ? [folders] : [])];
  const state = {
    error: asked.find(({ error }) => error)?.error,
    isFetching: asked.some(({ isFetching }) => isFetching),
    retry: () => void Promise.all(asked.map(({ refetch }) => refetch())),
  };
  if (isChart) {
    const versions = charts.data?.items?.find((each) => each.name === chart)?.versions;
    const places = charts.data && { Charts: charts.data.items?.map((each) => each.name) };
    return { ...state, places, revisions: versions && { Versions: byVersion(versions) } };
  }
  const revisions = refs.data && { Branches: refs.data.branches, Tags: byVersion(refs.data.tags) };
  return { ...state, places: folders.data && foldersOf(folders.data.items), revisions };
}

/** A source's place, with what its repository holds. One that is not registered is asked only when the user says so. */
export function SourceFields({ draft, source: path, field, onChange }: SourceProps): ReactNode {
  const repositories = useGet<ItemList<RepositoryItem>>(`${ARGO}/repositories`).data?.items;
  const [browsed, browse] = useState<string>();
  const source = valueAt(draft, path);
  const url = textAt(source, "repoURL");
  const isChart = valueAt(source, ["chart"]) !== undefined;
  const kind = isChart ? "Helm chart" : "Folder";
  const isAsked = url === browsed || registeredAs(url, repositories) !== undefined;
  const { places, revisions, error, isFetching, retry } = useContents(draft, source, isAsked);
  const put = (changed: unknown): void => onChange(withValue(draft, path, changed));
  function setUrl(typed: string): void {
    const changed = withValue(source, ["repoURL"], typed || undefined);
    const isUntouched = !isChart && ["", "."].includes(textAt(source, "path")) && !textAt(source, "ref");
    put(isUntouched && registeredAs(typed, repositories)?.type === "helm" ? asKind(changed, "Helm chart") : changed);
  }
  const picked = (label: string, key: string, plural: string, choices?: Choices): ReactNode => (
    <div className="stack tight">
      {field(label, [...path, key])}
      <Picker
        label={plural}
        choices={choices}
        value={textAt(source, key)}
        onPick={(value) => put(withValue(source, [key], value))}
      />
    </div>
  );
  // A registry has no index of its charts.
  const hasContents = url !== "" && (!isChart || /^https?:/i.test(url));
  return (
    <>
      <div className="whole">
        {field("Repository URL", [...path, "repoURL"], {
          suggestions: repositories?.map(({ repo }) => repo),
          onChange: setUrl,
        })}
      </div>
      <div className="whole row">
        <Switch
          label="Kind of source"
          choices={KINDS}
          value={kind}
          onChange={(chosen) => chosen !== kind && put(asKind(source, chosen))}
        />
        {hasContents && (
          <WorkButton
            className="small"
            icon="search"
            busy={isFetching}
            onClick={() => (isAsked ? retry() : browse(url))}
          >
            Browse
          </WorkButton>
        )}
      </div>
      {isChart ? picked("Chart", "chart", "Charts", places) : picked("Path", "path", "Folders", places)}
      {picked("Revision", "targetRevision", isChart ? "Versions" : "Branches and tags", revisions)}
      {error && (
        <small className="whole bad" role="status">
          What it holds cannot be listed. {error.message}
        </small>
      )}
    </>
  );
}
