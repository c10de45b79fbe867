import { type ReactNode, useMemo, useRef, useState } from "react";
import { ARGO } from "../api/http.ts";
import type { ResourceTree } from "../api/types.ts";
import { useApp, usePart } from "../application/context.ts";
import { Check, Search } from "../kit/Fields.tsx";
import { useParam } from "../kit/hooks.ts";
import { Mark } from "../kit/Icon.tsx";
import { Empty, Loaded, Notice } from "../kit/States.tsx";
import { counted } from "../text/format.ts";
import { forestOf, rowsOf } from "./forest.ts";
import { Panel } from "./Panel.tsx";
import { Tree } from "./Tree.tsx";
import "./tree.css";

function Explorer({ tree }: { tree: ResourceTree }): ReactNode {
  const { id, app } = useApp();
  const [search, setSearch] = useParam("search");
  const [problems, setProblems] = useParam("problems");
  const [selected, select] = useParam("node");
  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  const treeCard = useRef<HTMLDivElement>(null);
  const resources = app.status?.resources;
  const forest = useMemo(
    () =>
      forestOf(
        tree,
        resources?.filter(({ hook }) => !hook),
      ),
    [tree, resources],
  );
  const rows = rowsOf(forest, { search, problemsOnly: Boolean(problems), selected, opened });
  const branch = forest.find((each) => each.id === selected);
  const openAll = (isOpen: boolean): void => setOpened(new Map(forest.map((each) => [each.id, isOpen])));
  function find(text: string): void {
    setOpened(new Map());
    setSearch(text);
  }
  function close(): void {
    select("");
    requestAnimationFrame(() => treeCard.current?.querySelector<HTMLElement>("[role=tree]")?.focus());
  }
  if (forest.length === 0) return <Empty title="This application has no objects" />;
  return (
    <>
      <div className="row">
        <Search label="Filter resources" value={search} onChange={find} />
        <button type="button" className="plain wide-only" onClick={() => openAll(true)}>
          Expand all
        </button>
        <button type="button" className="plain wide-only" onClick={() => openAll(false)}>
          Collapse all
        </button>
        <Check checked={Boolean(problems)} onChange={(on) => setProblems(on ? "only" : "")}>
          Problems only
        </Check>
      </div>
      {selected && !branch && (
        <Notice tone="quiet">{selected.split("/").slice(1).join(" ")} is not in the cluster.</Notice>
      )}
      <div
        className="explorer"
        onKeyDown={({ key, target }) => key === "Escape" && !(target as Element).closest("dialog") && close()}
      >
        <div ref={treeCard} className="card tree">
          <header>
            <Mark />
            <h2>{id.name}</h2>
            <small>{counted(forest.length, "object")}</small>
          </header>
          {rows.length > 0 ? (
            <Tree
              rows={rows}
              selected={selected}
              onSelect={select}
              onOpen={(key, isOpen) => setOpened(new Map(opened).set(key, isOpen))}
            />
          ) : (
            <Empty title={search ? "No object matches" : "No object has a problem"} />
          )}
        </div>
        {branch && <Panel key={branch.id} branch={branch} onClose={close} />}
      </div>
    </>
  );
}

export default function TreeTab(): ReactNode {
  return (
    <Loaded query={usePart<ResourceTree>(ARGO, "/resource-tree", 5000)} what="the resources">
      {(tree) => <Explorer tree={tree} />}
    </Loaded>
  );
}
