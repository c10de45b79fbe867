import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { send, withQuery } from "../../api/http.ts";
import { useRights } from "../../api/rights.ts";
import type { AppProject } from "../../api/types.ts";
import { Facts } from "../../kit/Text.tsx";
import { Ask } from "../Ask.tsx";
import { Listing } from "../Listing.tsx";
import type { Fields } from "./edit.ts";
import { LIMIT_INPUTS, NAME } from "./forms.ts";
import { PartDialog } from "./PartDialog.tsx";
import { limitsOf, summaryOf } from "./rules.ts";
import { PROJECTS, projectPath, renew } from "./saving.ts";

const HINT = "A project limits what its applications may deploy, and where. Open one for its roles and sync windows.";

function Project({ project }: { project: AppProject }): ReactNode {
  const { name } = project.metadata;
  return (
    <section className="card" aria-label={name}>
      <header>
        <h2>
          <Link href={projectPath(name)}>{name}</Link>
        </h2>
        <span className="quiet described">{project.spec.description}</span>
        <Link href={withQuery("/applications", { project: name })}>Applications</Link>
      </header>
      <div className="padded prose">
        <Facts of={[...limitsOf(project), ...summaryOf(project)]} />
      </div>
    </section>
  );
}

export default function ProjectsPage(): ReactNode {
  const [mayCreate] = useRights([["projects", "create", "*"]]);
  const [, go] = useLocation();
  async function create({ name, ...spec }: Fields): Promise<void> {
    await send("POST", PROJECTS, { project: { metadata: { name }, spec } }).finally(renew);
    go(projectPath(String(name)));
  }
  const action = mayCreate && (
    <Ask label="New project" icon="plus">
      {(close) => (
        <PartDialog
          title="New project"
          verb="Create"
          inputs={() => [NAME, ...LIMIT_INPUTS]}
          start={{}}
          save={create}
          onClose={close}
        />
      )}
    </Ask>
  );
  return (
    <Listing<AppProject> title="Projects" url={PROJECTS} hint={HINT} action={action}>
      {(items) => items.map((project) => <Project key={project.metadata.name} project={project} />)}
    </Listing>
  );
}
