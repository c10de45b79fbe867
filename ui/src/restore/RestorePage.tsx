import { type ReactNode, useState } from "react";
import { Entries } from "../activity/Entries.tsx";
import { useGet } from "../api/cache.ts";
import { appUrl, hasStatus, TERCET } from "../api/http.ts";
import type { ActivityList, AppId, SavedObjects } from "../api/types.ts";
import { Field } from "../kit/Fields.tsx";
import { useParam, useTitle } from "../kit/hooks.ts";
import { Empty, Loaded } from "../kit/States.tsx";
import { Copies } from "./Copies.tsx";
import { appIdIn } from "./copies.ts";
import "../application/application.css";
import "./restore.css";

function Remains({ id, readOnly }: { id: AppId; readOnly?: boolean }): ReactNode {
  const copies = useGet<SavedObjects>(appUrl(TERCET, id, "/restore"));
  const activity = useGet<ActivityList>(appUrl(TERCET, id, "/activity"), { enabled: copies.isSuccess });
  if (hasStatus(copies.error, 403, 404)) {
    return (
      <Empty title={`Nothing is kept of ${id.name}`}>
        <p>It has deleted nothing, its copies have expired, or you may not see them.</p>
      </Empty>
    );
  }
  return (
    <>
      <Copies id={id} query={copies} mayRestore={!readOnly} />
      {copies.isSuccess && (
        <>
          <h2>Activity</h2>
          <Loaded query={activity} what="the activity">
            {({ items }) => <Entries of={items} />}
          </Loaded>
        </>
      )}
    </>
  );
}

/** For an Application that is gone, and so has no page. */
export default function RestorePage({ readOnly }: { readOnly?: boolean }): ReactNode {
  useTitle("Restore");
  const [named, setNamed] = useParam("application");
  const [typed, setTyped] = useState(named);
  const id = appIdIn(named);
  return (
    <div className="page">
      <h1>Restore a deleted application</h1>
      <p className="quiet">Its objects can be put back. The Application itself comes from Git, or from you.</p>
      <form
        className="row lookup"
        onSubmit={(event) => {
          event.preventDefault();
          setNamed(typed.trim());
        }}
      >
        <Field
          label="Application"
          placeholder="name, or namespace/name"
          required
          value={typed}
          onChange={setTyped}
          problem={named && !id ? "Give its name in lower case, such as shop or team/shop." : undefined}
        />
        <button type="submit">Look for copies</button>
      </form>
      {id && <Remains key={named} id={id} readOnly={readOnly} />}
    </div>
  );
}
