import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useTransition } from "react";
import { hasStatus } from "../api/http.ts";
import { Icon, Mark } from "./Icon.tsx";
import type { Tone } from "./Status.tsx";
import { WorkButton } from "./WorkButton.tsx";

export function Loading({ what }: { what: string }): ReactNode {
  return (
    <div className="placeholder loading" role="status">
      <Mark moving />
      <p>Loading {what}…</p>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="placeholder">
      <Mark />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

interface NoticeProps {
  tone: Tone;
  title?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, title, action, children }: NoticeProps): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {(tone === "bad" || tone === "warn") && <Icon name="alert" />}
      <div className="prose">
        {title && <strong>{title} </strong>}
        {children}
      </div>
      {action}
    </div>
  );
}

export function Failure({
  error,
  title,
  retry,
}: {
  error: Error | null;
  title?: string;
  retry?: () => unknown;
}): ReactNode {
  const [isRetrying, start] = useTransition();
  if (!error) return null;
  const action = retry && (
    <WorkButton
      busy={isRetrying}
      onClick={() =>
        start(async () => {
          await retry();
        })
      }
    >
      Try again
    </WorkButton>
  );
  return (
    <Notice tone="bad" title={title} action={action}>
      {error.message}
    </Notice>
  );
}

export const Disconnected = (): ReactNode => (
  <Notice tone="warn" title="Disconnected.">
    What you see may be out of date. Trying to reconnect…
  </Notice>
);

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  what: string;
  children: (data: T) => ReactNode;
}

/** Shows a reply, or that it is on its way, or why it failed. An old reply stays while a new one cannot be had. */
export function Loaded<T>({ query: { data, error, refetch }, what, children }: LoadedProps<T>): ReactNode {
  if (data === undefined && !error) return <Loading what={what} />;
  if (data === undefined) return <Failure error={error} title={`Could not load ${what}.`} retry={refetch} />;
  return (
    <>
      {!hasStatus(error, 0) && <Failure error={error} title="This is out of date." retry={refetch} />}
      {children(data)}
    </>
  );
}
