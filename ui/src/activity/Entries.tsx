import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ActivityEntry, AppId } from "../api/types.ts";
import { Search } from "../kit/Fields.tsx";
import { useParam } from "../kit/hooks.ts";
import { Empty } from "../kit/States.tsx";
import { Ago, Some } from "../kit/Text.tsx";
import { figure } from "../text/format.ts";
import { appPath } from "../text/links.ts";
import { detailsOf, matchesEntry, titleOf, touchedBy, whoOf } from "./entries.ts";
import "./activity.css";

const TONES = { deleted: "bad", created: "good", changed: "quiet" };

function Entry({ entry, id, isNamed }: { entry: ActivityEntry; id?: AppId; isNamed: boolean }): ReactNode {
  const [who, touched] = [whoOf(entry), touchedBy(entry)];
  return (
    <div role="listitem" className="happening">
      <span className="quiet">
        <Ago time={entry.at} />
      </span>
      <div className="lines">
        <span>
          {id && isNamed && (
            <>
              <Link href={appPath(id, "activity")}>{id.name}</Link> ·{" "}
            </>
          )}
          <b className={entry.phase === "Failed" ? "bad" : undefined}>{titleOf(entry)}</b>
          {who && ` by ${who}`}
        </span>
        <small>{detailsOf(entry)}</small>
        {touched.length > 0 && (
          <details>
            <summary>
              {touched.map(({ verb, count }) => (
                <span key={verb} className={`tag ${TONES[verb]}`}>
                  {figure(count)} {verb}
                </span>
              ))}
            </summary>
            <pre className="log" tabIndex={0}>
              {touched.flatMap(({ verb, lines }) => lines.map((line) => `${verb} ${line}`)).join("\n")}
            </pre>
            {id && entry.deleted.length > 0 && <Link href={appPath(id, "restore")}>See what can be restored</Link>}
          </details>
        )}
      </div>
    </div>
  );
}

interface EntriesProps<T> {
  of: readonly T[];
  /** Without it, nothing links to an application. */
  idOf?: (entry: T) => AppId;
  /** Whether each names its application. */
  areNamed?: boolean;
}

export function Entries<T extends ActivityEntry>({ of, idOf, areNamed = false }: EntriesProps<T>): ReactNode {
  const [search, setSearch] = useParam("search");
  if (of.length === 0) {
    return (
      <Empty title="Nothing has happened yet">
        <p>Syncs, rollbacks, freezes, edits and actions will show here.</p>
      </Empty>
    );
  }
  // Counted from the oldest, so that an entry stays open when a new one arrives.
  const seen = new Map<string, number>();
  const keyed = of.toReversed().map((entry) => {
    const name = JSON.stringify([idOf?.(entry), entry.at]);
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { entry, key: `${name} ${seen.get(name)}` };
  });
  const found = keyed.toReversed().filter(({ entry }) => matchesEntry(search, entry));
  return (
    <>
      <div className="row">
        <Search label="Search the activity" value={search} onChange={setSearch} />
      </div>
      {found.length === 0 ? (
        <Empty title="No entry matches" />
      ) : (
        <div className="card entries" role="list" aria-label="Activity">
          <Some of={found} step={100} noun="item">
            {({ entry, key }) => <Entry key={key} entry={entry} id={idOf?.(entry)} isNamed={areNamed} />}
          </Some>
        </div>
      )}
    </>
  );
}
