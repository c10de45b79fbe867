import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { get } from "../api/http.ts";
import type { ConnectionState, ItemList } from "../api/types.ts";
import { useTitle } from "../kit/hooks.ts";
import { Empty, Loaded } from "../kit/States.tsx";
import { Status } from "../kit/Status.tsx";
import "./settings.css";

interface ListingProps<T> {
  title: string;
  url: string;
  /** How one is added. */
  hint: ReactNode;
  action?: ReactNode;
  /** Whether an item will change soon, so that the list is asked for more often. */
  isPending?: (item: T) => boolean;
  children: (items: readonly T[]) => ReactNode;
}

export function Listing<T>({ title, url, hint, action, isPending, children }: ListingProps<T>): ReactNode {
  useTitle(title);
  const what = title.toLowerCase();
  const query = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => get<ItemList<T>>(url, signal),
    refetchInterval: ({ state }) => (isPending && state.data?.items.some(isPending) ? 2000 : 30_000),
  });
  return (
    <div className="page">
      <header className="page-head">
        <h1 className="grow">{title}</h1>
        {action}
      </header>
      <Loaded query={query} what={`the ${what}`}>
        {({ items }) =>
          items.length > 0 ? (
            <>
              {children(items)}
              <p className="quiet">{hint}</p>
            </>
          ) : (
            <Empty title={`No ${what} to show`}>
              <p>{hint}</p>
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

interface TableProps {
  heads: readonly string[];
  /** Whether a narrow screen does without the third to fifth columns. */
  hasDetails?: boolean;
  children: ReactNode;
}

export function Table({ heads, hasDetails, children }: TableProps): ReactNode {
  return (
    <div className="card table">
      <table className={hasDetails ? "detailed" : undefined}>
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Connection({
  state: { status, message },
  children,
}: {
  state: ConnectionState;
  children?: ReactNode;
}): ReactNode {
  return (
    <span className="lines">
      <span className="row">
        {status === "Successful" ? <Status of="Succeeded">Connected</Status> : <Status of={status} />}
        {children && <small>{children}</small>}
      </span>
      <small>{message}</small>
    </span>
  );
}
