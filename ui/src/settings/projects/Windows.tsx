import type { ReactNode } from "react";
import { useGet } from "../../api/cache.ts";
import type { AppProject } from "../../api/types.ts";
import { Ask, Removal } from "../Ask.tsx";
import { type Fields, windowLike, withChanges, withNew, without } from "./edit.ts";
import { WINDOW_INPUTS } from "./forms.ts";
import { PartDialog } from "./PartDialog.tsx";
import { reachOf, type SyncWindow, timeOf } from "./rules.ts";
import { changeProject, PROJECTS, projectUrl } from "./saving.ts";

const NEW_WINDOW = { kind: "deny", applications: ["*"] };

export function Windows({ project, mayChange }: { project: AppProject; mayChange: boolean }): ReactNode {
  const [{ name }, { syncWindows = [] }] = [project.metadata, project.spec];
  const active = useGet<{ windows?: SyncWindow[] }>(`${projectUrl(name)}/syncwindows`, {
    group: PROJECTS,
    everyMs: 30_000,
  });
  function add(changes: Fields): Promise<void> {
    const window = { ...NEW_WINDOW, ...changes };
    return changeProject(name, (now) => withNew(now, windowLike(window), window, "such a window"));
  }
  function entry(window: SyncWindow, index: number): ReactNode {
    const [part, about] = [windowLike(window), `the window ${timeOf(window)}`];
    return (
      <li key={index} className="row">
        <span className="lines entry-name">
          <span>
            {timeOf(window)}{" "}
            {part.read({ syncWindows: active.data?.windows }) && <span className="tag warn">active now</span>}
          </span>
          <small>{reachOf(window)}</small>
        </span>
        {mayChange && (
          <>
            <Ask small label="Edit" about={about}>
              {(close) => (
                <PartDialog
                  title="Sync window"
                  inputs={() => WINDOW_INPUTS}
                  start={window}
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
                  remove={() => changeProject(name, (now) => without(now, part, window))}
                  onClose={close}
                >
                  Automated syncs that only this window holds back may start at once.
                </Removal>
              )}
            </Ask>
          </>
        )}
      </li>
    );
  }
  return (
    <section className="card" aria-label="Sync windows">
      <header>
        <h2 className="grow">Sync windows</h2>
        {mayChange && (
          <Ask small label="New window">
            {(close) => (
              <PartDialog
                title="New sync window"
                verb="Create"
                inputs={() => WINDOW_INPUTS}
                start={NEW_WINDOW}
                save={add}
                onClose={close}
              />
            )}
          </Ask>
        )}
      </header>
      <ul className="entries">
        {syncWindows.map(entry)}
        {syncWindows.length === 0 && <li className="quiet">None. A window allows or denies syncs at set times.</li>}
      </ul>
    </section>
  );
}
