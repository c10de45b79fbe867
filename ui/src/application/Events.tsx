import type { ReactNode } from "react";
import { ARGO } from "../api/http.ts";
import type { ItemList, KubeEvent, ResourceRef } from "../api/types.ts";
import { Loaded } from "../kit/States.tsx";
import { Badge } from "../kit/Status.tsx";
import { Ago, Some } from "../kit/Text.tsx";
import { usePart } from "./context.ts";
import { occurrencesOf } from "./occurrences.ts";

function Entry({ event }: { event: KubeEvent }): ReactNode {
  const { type, reason, message } = event;
  const [count, time] = occurrencesOf(event);
  return (
    <div>
      <div className="row">
        {type === "Warning" ? <Badge look={["warn", "alert"]}>{reason}</Badge> : <b>{reason}</b>}
        <small>
          {time && <Ago time={time} />}
          {count > 1 && `, ${count} times`}
        </small>
      </div>
      <p className="prose quiet">{message}</p>
    </div>
  );
}

/** The events of an object, or of the Application, the latest first. */
export function Events({ of }: { of?: ResourceRef }): ReactNode {
  const query = { resourceName: of?.name, resourceNamespace: of?.namespace, resourceUID: of?.uid };
  return (
    <Loaded query={usePart<ItemList<KubeEvent>>(ARGO, "/events", 10_000, query)} what="the events">
      {({ items }) =>
        items.length === 0 ? (
          <p className="quiet">No recent events. Clusters usually keep them for an hour.</p>
        ) : (
          <Some of={items.toReversed()} step={5} noun="event">
            {(event) => <Entry key={event.metadata.uid} event={event} />}
          </Some>
        )
      }
    </Loaded>
  );
}
