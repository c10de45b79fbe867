import type { ReactNode } from "react";
import { useGet } from "../../api/cache.ts";
import { ARGO, get, send, withQuery } from "../../api/http.ts";
import { useRights } from "../../api/rights.ts";
import type { AppProject, ItemList, RepositoryItem } from "../../api/types.ts";
import { useWork } from "../../api/work.ts";
import { Failure } from "../../kit/States.tsx";
import { Badge } from "../../kit/Status.tsx";
import { Ago, WebLink } from "../../kit/Text.tsx";
import { WorkButton } from "../../kit/WorkButton.tsx";
import { Ask, Removal } from "../Ask.tsx";
import { Connection, Listing, Table } from "../Listing.tsx";
import { ChangeLogin, Connect, REPOSITORIES, renew } from "./RepositoryDialogs.tsx";

const HINT = (
  <>
    A public repository needs no entry. <code>tercet repo add</code> knows every kind of credentials.
  </>
);
const MOST_PROJECTS_ASKED = 30;

const isPending = ({ connectionState }: RepositoryItem): boolean => connectionState.status === "Unknown";

function Repository({ item }: { item: RepositoryItem }): ReactNode {
  const { repo, name, connectionState, type, credentials, inheritedCreds, insecure, project } = item;
  const object = project ? `${project}/${repo}` : repo;
  const [mayChange, mayRemove] = useRights([
    ["repositories", "update", object],
    ["repositories", "delete", object],
  ]);
  const url = withQuery(`${REPOSITORIES}/${encodeURIComponent(repo)}`, { appProject: project });
  const check = useWork({ mutationFn: () => get(url).finally(renew) });
  const facts = [
    name ? `${type} ${name}` : type,
    `credentials: ${inheritedCreds ? "a template's" : credentials}`,
    project ? `project ${project}` : "any project",
  ];
  return (
    <tr>
      <td>
        <span className="lines">
          <span>
            <WebLink to={repo} /> {insecure && <span className="tag warn">host not verified</span>}
          </span>
          <small>{facts.join(" · ")}</small>
        </span>
      </td>
      <td aria-live="polite">
        {isPending(item) ? (
          <Badge look={["busy", "busy"]}>Checking</Badge>
        ) : (
          <Connection state={connectionState}>
            {connectionState.attemptedAt && <Ago time={connectionState.attemptedAt} />}
          </Connection>
        )}
        <Failure error={check.error} />
      </td>
      <td>
        <div className="row">
          <WorkButton className="small" busy={check.isPending} onClick={() => check.mutate()}>
            Check
          </WorkButton>
          {mayChange && (
            <Ask small label="Change credentials">
              {(close) => <ChangeLogin item={item} onClose={close} />}
            </Ask>
          )}
          {mayRemove && (
            <Ask small label="Remove">
              {(close) => (
                <Removal verb="Remove" what={repo} remove={() => send("DELETE", url).finally(renew)} onClose={close}>
                  Its credentials are deleted. Applications that need them can no longer be compared, and their objects
                  stay.
                </Removal>
              )}
            </Ask>
          )}
        </div>
      </td>
    </tr>
  );
}

/** The projects that the user may connect a repository for, with "" for all. */
function useScopes(): string[] {
  const names = useGet<ItemList<AppProject>>(`${ARGO}/projects`).data?.items.map(({ metadata }) => metadata.name) ?? [];
  const [anywhere] = useRights([["repositories", "create", "*"]]);
  const asked = anywhere ? [] : names.slice(0, MOST_PROJECTS_ASKED);
  const allowed = useRights(asked.map((name) => ["repositories", "create", `${name}/*`]));
  return anywhere ? ["", ...names] : asked.filter((_, index) => allowed[index]);
}

export default function RepositoriesPage(): ReactNode {
  const projects = useScopes();
  const connect = projects.length > 0 && (
    <Ask label="Connect" icon="plus">
      {(close) => <Connect projects={projects} onClose={close} />}
    </Ask>
  );
  return (
    <Listing<RepositoryItem> title="Repositories" url={REPOSITORIES} hint={HINT} action={connect} isPending={isPending}>
      {(items) => (
        <div className="repositories">
          <Table heads={["Repository", "Connection", ""]}>
            {items.map((item) => (
              <Repository key={`${item.repo} ${item.project}`} item={item} />
            ))}
          </Table>
        </div>
      )}
    </Listing>
  );
}
