import type { ReactNode } from "react";
import { useGet } from "../../api/cache.ts";
import { ARGO, send, withQuery } from "../../api/http.ts";
import type { AppProject, UserInfo } from "../../api/types.ts";
import { Facts } from "../../kit/Text.tsx";
import { counted } from "../../text/format.ts";
import { Ask, Removal } from "../Ask.tsx";
import { Tokens } from "../Tokens.tsx";
import { type Token, tokensOf } from "../tokens.ts";
import { type Fields, roleNamed, withChanges, withNew, without } from "./edit.ts";
import { ROLE_NAME, roleInputs } from "./forms.ts";
import { PartDialog } from "./PartDialog.tsx";
import { changeProject, projectUrl, renew } from "./saving.ts";

interface RolesProps {
  project: AppProject;
  mayChange: boolean;
}

function Role({
  project,
  role,
  mayChange,
}: RolesProps & { role: NonNullable<AppProject["spec"]["roles"]>[number] }): ReactNode {
  const { name } = project.metadata;
  const [part, tokens, about] = [roleNamed(role.name), tokensOf(project, role.name), `the role ${role.name}`];
  const ownGroups = useGet<UserInfo>(`${ARGO}/session/userinfo`).data?.groups;
  const mayIssue = mayChange || role.groups?.some((group) => ownGroups?.includes(group));
  const url = `${projectUrl(name)}/roles/${encodeURIComponent(role.name)}/token`;
  const create = (wanted: object): Promise<{ token: string }> =>
    send<{ token: string }>("POST", url, wanted).finally(renew);
  const revoke = ({ id, issuedAt }: Token): Promise<unknown> =>
    send("DELETE", withQuery(`${url}/${issuedAt}`, { id })).finally(renew);
  const rules = role.policies?.map((line) => line.replace(`p, proj:${name}:${role.name}, `, "")).join("\n");
  return (
    <li className="stack tight" aria-label={role.name}>
      <div className="row">
        <h3>{role.name}</h3>
        <span className="quiet described">{role.description}</span>
        {mayChange && (
          <>
            <Ask small label="Edit" about={about}>
              {(close) => (
                <PartDialog
                  title={`The role ${role.name}`}
                  inputs={() => roleInputs(name, role.name)}
                  start={role}
                  save={(changes, seen) => changeProject(name, (now) => withChanges(now, part, seen, changes))}
                  onClose={close}
                />
              )}
            </Ask>
            <Ask small label="Remove" about={about}>
              {(close) => (
                <Removal
                  verb="Remove"
                  what={about}
                  remove={() => changeProject(name, (now) => without(now, part, role))}
                  onClose={close}
                >
                  Its groups lose these rights
                  {tokens.length > 0 && `, and its ${counted(tokens.length, "token")} will stop working`}.
                </Removal>
              )}
            </Ask>
          </>
        )}
      </div>
      <div className="prose">
        <Facts
          of={[
            ["Rules", rules ? <code key="rules">{rules}</code> : "none"],
            ["Groups", role.groups?.join(", ")],
          ]}
        />
      </div>
      <Tokens
        owner={role.name}
        tokens={tokens}
        create={mayIssue ? create : undefined}
        revoke={mayIssue ? revoke : undefined}
      />
    </li>
  );
}

export function Roles({ project, mayChange }: RolesProps): ReactNode {
  const [{ name }, { roles = [] }] = [project.metadata, project.spec];
  const add = (role: Fields): Promise<void> =>
    changeProject(name, (now) => withNew(now, roleNamed(role.name), role, "a role of that name"));
  return (
    <section className="card" aria-label="Roles">
      <header>
        <h2 className="grow">Roles</h2>
        {mayChange && (
          <Ask small label="New role">
            {(close) => (
              <PartDialog
                title="New role"
                verb="Create"
                inputs={(typed) => [ROLE_NAME, ...roleInputs(name, typeof typed.name === "string" ? typed.name : "")]}
                start={{}}
                save={add}
                onClose={close}
              />
            )}
          </Ask>
        )}
      </header>
      <ul className="entries">
        {roles.map((role) => (
          <Role key={role.name} project={project} role={role} mayChange={mayChange} />
        ))}
        {roles.length === 0 && (
          <li className="quiet">None. A role gives groups and tokens rights within this project.</li>
        )}
      </ul>
    </section>
  );
}
