import { type ReactNode, useId, useState } from "react";
import { cache } from "../../api/cache.ts";
import { ARGO, send, TERCET } from "../../api/http.ts";
import type { RepositoryItem, RepositoryLogin } from "../../api/types.ts";
import { useWork } from "../../api/work.ts";
import { Dialog } from "../../kit/Dialog.tsx";
import { Field, Switch } from "../../kit/Fields.tsx";
import { TextArea } from "../TextArea.tsx";
import {
  draftFor,
  keysOf,
  type LoginDraft,
  loginOf,
  type Place,
  repositoryOf,
  TYPES,
  wayOf,
  waysFor,
} from "./connection.ts";

export const REPOSITORIES = `${ARGO}/repositories`;

export const renew = (): Promise<void> => cache.invalidateQueries({ queryKey: [REPOSITORIES] });

const LABELS: Readonly<Record<keyof RepositoryLogin, string>> = {
  username: "Username",
  password: "Password or token",
  bearerToken: "Token",
  sshPrivateKey: "SSH private key",
  githubAppID: "App ID",
  githubAppInstallationID: "Installation ID",
  githubAppPrivateKey: "Private key",
};

interface LoginProps {
  ways: ReturnType<typeof waysFor>;
  draft: LoginDraft;
  /** The repository has a password, which is being replaced. */
  keepsName?: boolean;
  onChange: (draft: LoginDraft) => void;
}

function Login({ ways, draft, keepsName, onChange }: LoginProps): ReactNode {
  const way = wayOf(draft, ways);
  function field(key: keyof RepositoryLogin): ReactNode {
    const bound = {
      label: LABELS[key],
      value: draft.typed[key] ?? "",
      onChange: (value: string) => onChange({ ...draft, typed: { ...draft.typed, [key]: value } }),
    };
    if (key.endsWith("PrivateKey")) return <TextArea key={key} rows={6} {...bound} />;
    if (key === "password" || key === "bearerToken")
      return <Field key={key} type="password" autoComplete="new-password" {...bound} />;
    return <Field key={key} placeholder={keepsName && key === "username" ? "As before" : undefined} {...bound} />;
  }
  return (
    <>
      {ways.length > 1 && (
        <Switch
          label="Credentials"
          choices={ways}
          value={way}
          onChange={(chosen) => onChange({ ...draft, way: chosen })}
        />
      )}
      {keysOf(way).map(field)}
    </>
  );
}

/** `projects` are those that the user may connect one for, with "" for all. */
export function Connect({ projects, onClose }: { projects: readonly string[]; onClose: () => void }): ReactNode {
  const [chosen, choose] = useState<Partial<Place>>({});
  const place: Place = { type: "Git", url: "", name: "", project: projects[0] ?? "", ...chosen };
  const [login, setLogin] = useState<LoginDraft>({ way: "Password", typed: {} });
  const { type, url, name, project } = place;
  const set = (change: Partial<Place>): void => choose({ ...chosen, ...change });
  const projectId = useId();
  const work = useWork({
    mutationFn: () => send("POST", REPOSITORIES, repositoryOf(place, login)).then(renew),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Connect a repository" verb="Connect" work={work} onClose={onClose}>
      <Switch label="Type" choices={TYPES} value={type} onChange={(picked) => set({ type: picked })} />
      <Field label="URL" required value={url} onChange={(typed) => set({ url: typed })} />
      {type === "Helm" && <Field label="Name" required value={name} onChange={(typed) => set({ name: typed })} />}
      <div className="field">
        <label htmlFor={projectId}>Project</label>
        <select id={projectId} value={project} onChange={(event) => set({ project: event.target.value })}>
          {projects.map((each) => (
            <option key={each} value={each}>
              {each || "Any"}
            </option>
          ))}
        </select>
      </div>
      <Login ways={waysFor(type, url)} draft={login} onChange={setLogin} />
      <small>The connection is tried first. Credentials go into a Secret, and are never shown again.</small>
    </Dialog>
  );
}

export function ChangeLogin({ item, onClose }: { item: RepositoryItem; onClose: () => void }): ReactNode {
  // A list that is renewed behind the dialog must not hide a colleague's change.
  const [{ repo, type, project, resourceVersion, credentials }] = useState(item);
  const [draft, setDraft] = useState(draftFor(item));
  const ways = waysFor(type, repo);
  const url = `${TERCET}/repositories/${encodeURIComponent(repo)}/credentials`;
  const work = useWork({
    mutationFn: () => send("PUT", url, { project, resourceVersion, login: loginOf(draft, ways) }).finally(renew),
    onSuccess: onClose,
  });
  return (
    <Dialog title={`New credentials for ${repo}`} verb="Save" work={work} onClose={onClose}>
      <Login ways={ways} draft={draft} keepsName={credentials === "password"} onChange={setDraft} />
      <small>
        They replace the old ones only if the repository takes them. Its other settings stay.
        {item.inheritedCreds && " It will no longer use the credentials of its template."}
      </small>
    </Dialog>
  );
}
