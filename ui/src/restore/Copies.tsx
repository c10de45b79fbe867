import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { AppId, Restoration, SavedObjects } from "../api/types.ts";
import { Check } from "../kit/Fields.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Empty, Loaded } from "../kit/States.tsx";
import { Some } from "../kit/Text.tsx";
import { counted } from "../text/format.ts";
import { objectId } from "../text/objects.ts";
import { copyName, linesWith, noteOf, tickedOf, usualOf } from "./copies.ts";
import { RestoreDialog } from "./RestoreDialog.tsx";

/** It takes the focus, since the button that opened the dialog has nothing left to do. */
function Outcome({ of }: { of: Restoration }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => ref.current?.focus(), [of]);
  const restored = linesWith(of.items, "restored");
  return (
    <div ref={ref} className="stack tight" tabIndex={-1}>
      <Listed tone="bad" title="These could not be restored:" lines={linesWith(of.items, "failed")} />
      <Listed tone="good" title={`Restored ${counted(restored.length, "object")}:`} lines={restored} />
      <Listed tone="quiet" title="These exist, and were left alone:" lines={linesWith(of.items, "exists")} />
      <Listed
        tone="warn"
        title="These would run again, so tick them to have them:"
        lines={linesWith(of.items, "skipped")}
      />
    </div>
  );
}

interface CopiesProps {
  id: AppId;
  query: UseQueryResult<SavedObjects>;
  mayRestore: boolean;
}

/** The deleted objects of which there is a copy, to choose from. */
export function Copies({ id, query, mayRestore }: CopiesProps): ReactNode {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const [isAsking, setAsking] = useState(false);
  const [outcome, setOutcome] = useState<Restoration>();
  const { items = [], warnings = [] } = query.data ?? {};
  const [usual, ticked] = [usualOf(items), tickedOf(items, ids)];
  const tick = (one: string, isOn: boolean): void =>
    setIds(new Set(isOn ? [...ids, one] : [...ids].filter((each) => each !== one)));
  function close(restoration?: Restoration): void {
    setAsking(false);
    void query.refetch();
    if (!restoration) return;
    setOutcome(restoration);
    setIds(new Set());
  }
  const list = (
    <section className="card" aria-label="Copies">
      <header>
        <h2 className="grow">{counted(items.length, "deleted object")}</h2>
        {mayRestore && (
          <>
            <Check
              checked={usual.length > 0 && usual.every((each) => ids.has(each))}
              disabled={usual.length === 0}
              onChange={(isOn) => setIds(new Set(isOn ? usual : []))}
            >
              All
            </Check>
            <button type="button" className="primary" disabled={ticked.length === 0} onClick={() => setAsking(true)}>
              Restore…
            </button>
          </>
        )}
      </header>
      <div className="padded stack">
        <Some of={items} step={100} noun="object">
          {(each) => (
            <Check
              key={objectId(each) + each.savedAt}
              checked={!each.exists && ids.has(objectId(each))}
              disabled={!mayRestore || each.exists}
              hint={noteOf(each)}
              onChange={(isOn) => tick(objectId(each), isOn)}
            >
              {copyName(each)}
            </Check>
          )}
        </Some>
      </div>
    </section>
  );
  return (
    <>
      {outcome && <Outcome of={outcome} />}
      <Listed tone="warn" title="Some copies cannot be read:" lines={warnings} />
      <Loaded query={query} what="the copies">
        {() =>
          items.length > 0 ? (
            list
          ) : (
            <Empty title="Nothing to restore">
              <p>Before a prune or a deletion takes an object, a copy of it is saved. None is kept for {id.name}.</p>
            </Empty>
          )
        }
      </Loaded>
      {isAsking && <RestoreDialog id={id} resources={ticked} onDone={close} onClose={() => close()} />}
    </>
  );
}
