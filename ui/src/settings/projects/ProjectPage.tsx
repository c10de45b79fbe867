import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useGet } from "../../api/cache.ts";
import { send, withQuery } from "../../api/http.ts";
import { useRights } from "../../api/rights.ts";
import type { AppProject } from "../../api/types.ts";
import { useTitle } from "../../kit/hooks.ts";
import { Loaded, Notice } from "../../kit/States.tsx";
import { Facts } from "../../kit/Text.tsx";
import { Ask, Removal } from "../Ask.tsx";
import { LIMITS, withChanges } from "./edit.ts";
import { LIMIT_INPUTS } from "./forms.ts";
import { PartDialog } from "./PartDialog.tsx";
import { Roles } from "./Roles.tsx";
import { limitsOf, ownerOf } from "./rules.ts";
import { changeProject, PROJECTS, projectUrl, renew } from "./saving.ts";
import { Windows } from "./Windows.tsx";
import "../settings.css";

function Project({ project }: { project: AppProject }): ReactNode {
  const { metadata, spec } = project;
  const { name } = metadata;
  const [mayChange] = useRights([["projects", "update", name]]);
  const owner = ownerOf(project);
  return (
    <>
      {mayChange && owner && (
        <Notice tone="warn" title={`The application ${owner} deploys this project.`}>
          Its next sync may undo what you change here. Make the change in Git.
        </Notice>
      )}
      <section className="card" aria-label="Limits">
        <header>
          <h2 className="grow">Limits</h2>
          {mayChange && (
            <Ask small label="Edit" about="the limits">
              {(close) => (
                <PartDialog
                  title={`The limits of ${name}`}
                  inputs={() => LIMIT_INPUTS}
                  start={spec}
                  save={(changes, seen) => changeProject(name, (now) => withChanges(now, LIMITS, seen, changes))}
                  onClose={close}
                />
              )}
            </Ask>
          )}
        </header>
        <div className="padded prose">
          <Facts of={limitsOf(project)} />
        </div>
      </section>
      <Roles project={project} mayChange={Boolean(mayChange)} />
      <Windows project={project} mayChange={Boolean(mayChange)} />
    </>
  );
}

export default function ProjectPage({ params: { name } }: { params: { name: string } }): ReactNode {
  useTitle(name);
  const query = useGet<AppProject>(projectUrl(name), { group: PROJECTS, everyMs: 30_000 });
  const [mayDelete] = useRights([["projects", "delete", name]]);
  const [, go] = useLocation();
  async function remove(): Promise<void> {
    await send("DELETE", projectUrl(name));
    go("/projects");
    // Once this page has gone, or it would ask for the project again.
    setTimeout(() => void renew());
  }
  return (
    <div className="page">
      <header className="page-head">
        <h1>{name}</h1>
        <span className="quiet described">{query.data?.spec.description}</span>
        <Link href={withQuery("/applications", { project: name })}>Applications</Link>
        {mayDelete && query.data && name !== "default" && (
          <Ask label="Delete">
            {(close) => (
              <Removal verb="Delete" what={`the project ${name}`} remove={remove} onClose={close}>
                Its roles, tokens and sync windows go with it. A project that still has applications is not deleted.
              </Removal>
            )}
          </Ask>
        )}
      </header>
      <Loaded query={query} what="the project">
        {(project) => <Project key={name} project={project} />}
      </Loaded>
    </div>
  );
}
