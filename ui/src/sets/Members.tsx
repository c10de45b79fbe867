import type { ReactNode } from "react";
import { Link } from "wouter";
import type { SetMember, SetView } from "../api/types.ts";
import { Search } from "../kit/Fields.tsx";
import { useParam } from "../kit/hooks.ts";
import { Empty, Notice } from "../kit/States.tsx";
import { Badge, type Look, Status, SyncState } from "../kit/Status.tsx";
import { Some } from "../kit/Text.tsx";
import { counted } from "../text/format.ts";
import { appPath } from "../text/links.ts";
import { membersMatching, originText, rolloutOf, type RolloutStep } from "./view.ts";

const STEPS: Readonly<Record<RolloutStep["state"], readonly [Look, string]>> = {
  done: [["good", "good"], "Done"],
  current: [["busy", "busy"], "Under way"],
  waiting: [["quiet", "pending"], "Waiting"],
  outside: [["warn", "alert"], "Left out"],
};

export function Rollout({ set }: { set: SetView }): ReactNode {
  const steps = rolloutOf(set);
  if (steps.length === 0) return null;
  return (
    <section className="rollout" aria-label="Rollout">
      {steps.map(({ title, rule, state, members }) => (
        <div key={title} className="card" role="group" aria-label={title}>
          <header>
            <h2 className="grow">{title}</h2>
            <Badge look={STEPS[state][0]}>{STEPS[state][1]}</Badge>
          </header>
          <div className="padded stack tight">
            <small>{rule}</small>
            {members.length === 0 && <span className="quiet">It selects no application.</span>}
            <Some of={members} step={8} noun="application">
              {({ name, rollout }) => (
                <span key={name} className="lines">
                  <Link href={appPath({ namespace: set.namespace, name })}>{name}</Link>
                  {rollout && rollout.status !== "Healthy" && <small>{`${rollout.status}: ${rollout.message}`}</small>}
                </span>
              )}
            </Some>
          </div>
        </div>
      ))}
    </section>
  );
}

function Member({ namespace, member }: { namespace: string; member: SetMember }): ReactNode {
  const { name, health, sync, problem, dropped, origins } = member;
  return (
    <div role="listitem" className="set-row">
      <span className="lines">
        <Link href={appPath({ namespace, name })}>
          <b>{name}</b>
        </Link>
        {problem && <small>{problem}</small>}
      </span>
      <span className="row spaced">
        <Status of={health} />
        <SyncState of={sync} />
      </span>
      <span className="lines">
        {dropped && <Badge look={["warn", "alert"]}>No longer generated</Badge>}
        {origins.map((origin, index) => (
          <small key={index} title={origin.field}>
            {originText(origin)}
          </small>
        ))}
      </span>
    </div>
  );
}

export function Members({ set: { namespace, applications, generationError } }: { set: SetView }): ReactNode {
  const [search, setSearch] = useParam("search");
  if (applications.length === 0) return <Empty title="It has no applications that you may see" />;
  const found = membersMatching(search, applications);
  return (
    <>
      <div className="row spaced">
        <h2>{counted(applications.length, "application")}</h2>
        <Search label="Search the applications" value={search} onChange={setSearch} />
      </div>
      {generationError && (
        <Notice tone="warn" title="Their origins are not known.">
          {generationError}
        </Notice>
      )}
      {found.length === 0 ? (
        <Empty title="No application matches" />
      ) : (
        <div className="card entries" role="list" aria-label="Applications">
          <Some of={found} step={100} noun="application">
            {(member) => <Member key={member.name} namespace={namespace} member={member} />}
          </Some>
        </div>
      )}
    </>
  );
}
