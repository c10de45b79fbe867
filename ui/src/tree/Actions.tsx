import { type ReactNode, useState } from "react";
import { useGet } from "../api/cache.ts";
import { ARGO, appUrl, send } from "../api/http.ts";
import { type Right, useRights } from "../api/rights.ts";
import type { ResourceAction, ResourceNode } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { useApp } from "../application/context.ts";
import { offersFor } from "../application/facts.ts";
import { renewParts } from "../application/live.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Field } from "../kit/Fields.tsx";
import { Failure, Notice } from "../kit/States.tsx";
import { capitalized, counted } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import type { Branch } from "./forest.ts";
import { takenAlong } from "./deletion.ts";
import { refQuery, replicasOf, useManifest } from "./manifest.ts";

type Asking = { node: ResourceNode; onClose: () => void };

const labelOf = ({ name, displayName }: ResourceAction): string => displayName || capitalized(name);

function Run({ node, action, onClose }: Asking & { action: ResourceAction }): ReactNode {
  const { id } = useApp();
  const [label, params] = [labelOf(action), action.params?.map(({ name }) => name) ?? []];
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const manifest = useManifest(node).data?.manifest;
  const replicas = manifest && params.includes("replicas") ? replicasOf(manifest) : undefined;
  const valueOf = (name: string): string => typed.get(name) ?? (name === "replicas" ? String(replicas ?? "") : "");
  const resourceActionParameters = params.map((name) => ({ name, value: valueOf(name) }));
  const body = { ...refQuery(node), appNamespace: id.namespace, action: action.name, resourceActionParameters };
  const work = useWork({
    mutationFn: () => send("POST", appUrl(ARGO, id, "/resource/actions/v2"), body),
    onSuccess: onClose,
    onSettled: renewParts,
  });
  return (
    <Dialog title={`${label} ${objectName(node)}?`} verb={label} work={work} onClose={onClose}>
      <p>This changes the cluster, and not Git. Where Git says otherwise, it shows as drift.</p>
      {replicas !== undefined && <p>It is set to {counted(replicas, "replica")} now.</p>}
      {params.map((name) => (
        <Field
          key={name}
          label={capitalized(name)}
          required={name === "replicas"}
          value={valueOf(name)}
          onChange={(value) => setTyped(new Map(typed).set(name, value))}
        />
      ))}
    </Dialog>
  );
}

function Delete({ node, isManaged, onClose }: Asking & { isManaged: boolean }): ReactNode {
  const { id } = useApp();
  const [typed, setTyped] = useState("");
  const work = useWork({
    mutationFn: () => send("DELETE", appUrl(ARGO, id, "/resource", refQuery(node))),
    onSuccess: onClose,
    onSettled: renewParts,
  });
  const [asksName, along] = [isManaged || node.kind !== "Pod", takenAlong(node)];
  return (
    <Dialog
      title={`Delete ${objectName(node)}?`}
      verb="Delete"
      danger
      disabled={asksName && typed !== node.name}
      work={work}
      onClose={onClose}
    >
      <p>
        It is deleted from the cluster, with everything that it owns. Its owner, or a sync, may create it anew. No copy
        is saved.
      </p>
      {along && <Notice tone="bad">{along}</Notice>}
      {asksName && <Field label={`Type ${node.name} to go ahead`} value={typed} onChange={setTyped} />}
    </Dialog>
  );
}

/** What the user may do with one object. A policy can grant each action on each kind by itself. */
function useAllowed(node: ResourceNode): { actions: ResourceAction[]; mayDelete: boolean; error: Error | null } {
  const { id, app, may } = useApp();
  const { group = "", kind, namespace = "", name, uid } = node;
  const home = useGet<{ controllerNamespace?: string }>(`${ARGO}/settings`).data?.controllerNamespace ?? id.namespace;
  const url = appUrl(ARGO, id, "/resource/actions", refQuery(node));
  const offered = useGet<{ actions: ResourceAction[] }>(url, {
    group: "/resource/actions",
    enabled: may.actions && Boolean(uid),
  });
  const actions = offered.data?.actions.filter(({ disabled }) => !disabled) ?? [];
  const object = `${app.spec.project || "default"}/${home === id.namespace ? "" : `${id.namespace}/`}${id.name}`;
  const verbs = [
    `delete/${group}/${kind}/${namespace}/${name}`,
    ...actions.map((each) => `action/${group}/${kind}/${each.name}`),
  ];
  const [mayDelete, ...mayRun] = useRights(verbs.map((verb): Right => ["applications", verb, object]));
  return {
    actions: actions.filter((_, index) => mayRun[index]),
    mayDelete: Boolean(uid && mayDelete),
    error: offered.error,
  };
}

export function Actions({ branch: { id: key, node, managed } }: { branch: Branch }): ReactNode {
  const { app, may, ask } = useApp();
  const { actions, mayDelete, error } = useAllowed(node);
  const [asked, setAsked] = useState<ResourceAction | "delete">();
  const onClose = (): void => setAsked(undefined);
  return (
    <div className="row actions">
      {managed && !managed.hook && offersFor(app, may).sync && (
        <button
          type="button"
          className="small"
          onClick={() => ask({ kind: "sync", only: key, prune: managed.requiresPruning })}
        >
          Sync only this…
        </button>
      )}
      {actions.map((action) => (
        <button key={action.name} type="button" className="small" onClick={() => setAsked(action)}>
          {labelOf(action)}…
        </button>
      ))}
      {mayDelete && (
        <button type="button" className="small" onClick={() => setAsked("delete")}>
          Delete…
        </button>
      )}
      <Failure error={error} title="Could not load its actions." />
      {asked === "delete" && <Delete node={node} isManaged={Boolean(managed)} onClose={onClose} />}
      {typeof asked === "object" && <Run node={node} action={asked} onClose={onClose} />}
    </div>
  );
}
