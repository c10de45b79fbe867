import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { parseJson } from "../api/json.ts";
import type { ResourceNode } from "../api/types.ts";
import { useApp } from "../application/context.ts";
import { Events } from "../application/Events.tsx";
import { Logs } from "../application/Logs.tsx";
import { Check, Switch } from "../kit/Fields.tsx";
import { useSettled } from "../kit/hooks.ts";
import { Icon } from "../kit/Icon.tsx";
import { Loaded } from "../kit/States.tsx";
import { Status, SyncState } from "../kit/Status.tsx";
import { Ago, Facts, Snippet } from "../kit/Text.tsx";
import { appPath } from "../text/links.ts";
import { objectName } from "../text/objects.ts";
import { toYaml } from "../text/yaml.ts";
import { Actions } from "./Actions.tsx";
import type { Branch } from "./forest.ts";
import { containersOf, useManifest, withoutMaskNumbers } from "./manifest.ts";

function Manifest({ of }: { of: ResourceNode }): ReactNode {
  return (
    <Loaded query={useManifest(of)} what="the manifest">
      {({ manifest }) => <Snippet text={toYaml(parseJson(withoutMaskNumbers(manifest)))} />}
    </Loaded>
  );
}

function PodLogs({ of }: { of: ResourceNode }): ReactNode {
  const [container, setContainer] = useState("");
  const [filter, setFilter] = useState("");
  const [previous, setPrevious] = useState(false);
  const containers = containersOf(useManifest(of).data?.manifest ?? "{}");
  return (
    <>
      <div className="row">
        <input
          className="grow"
          aria-label="Filter lines"
          placeholder="Filter lines"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        {containers.length > 1 && (
          <select aria-label="Container" value={container} onChange={(event) => setContainer(event.target.value)}>
            <option value="">Default container</option>
            {containers.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        <Check checked={previous} onChange={setPrevious}>
          Previous run
        </Check>
      </div>
      <Logs of={of} reveals container={container} previous={previous} filter={useSettled(filter, 250)} />
    </>
  );
}

const hasPods = ({ node, children }: Branch): boolean =>
  node.kind === "Pod" ||
  children.some((child) => child.node.kind === "Pod" || child.children.some(({ node }) => node.kind === "Pod"));

const VIEWS = { Manifest, Events, Logs: PodLogs };

export function Panel({ branch, onClose }: { branch: Branch; onClose: () => void }): ReactNode {
  const { id, may } = useApp();
  const { node, managed, isOrphan } = branch;
  const choices =
    may.logs && hasPods(branch) ? (["Manifest", "Events", "Logs"] as const) : (["Manifest", "Events"] as const);
  const [view, setView] = useState<keyof typeof VIEWS>("Manifest");
  const View = VIEWS[view];
  return (
    <aside className="card panel" aria-label={objectName(node)}>
      <header>
        <h2 className="grow">{objectName(node)}</h2>
        <button type="button" className="plain small" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      <div className="scroller padded stack">
        {/* A log needs the room. */}
        {view !== "Logs" && (
          <Facts
            of={[
              [
                "Health",
                node.health && (
                  <>
                    <Status of={node.health.status} /> <p className="quiet">{node.health.message}</p>
                  </>
                ),
              ],
              [
                "Sync",
                managed?.status && (
                  <span className="row">
                    <SyncState of={managed.status} />
                    {managed.status !== "Synced" && (
                      <Link href={appPath(id, "diff", { search: objectName(node) })}>See what differs</Link>
                    )}
                  </span>
                ),
              ],
              ...(node.info ?? []).map(({ name, value }) => [name, value] as const),
              ["Images", node.images?.join(", ")],
              ["Created", node.createdAt && <Ago time={node.createdAt} />],
            ]}
          />
        )}
        {isOrphan ? <p className="quiet">No application manages this object.</p> : <Actions branch={branch} />}
        {node.uid && !isOrphan && (
          <>
            <Switch label="Show" choices={choices} value={view} onChange={setView} />
            <View of={node} />
          </>
        )}
      </div>
    </aside>
  );
}
