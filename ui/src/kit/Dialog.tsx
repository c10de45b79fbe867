import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import type { Work } from "../api/work.ts";
import { Failure } from "./States.tsx";
import { WorkButton } from "./WorkButton.tsx";

interface DialogProps {
  title: string;
  /** The words on the button that goes ahead. */
  verb: string;
  danger?: boolean;
  disabled?: boolean;
  /** `isCancellable` is for work that has sent nothing yet, and stops when the dialog closes. */
  work: Work & { readonly isCancellable?: boolean };
  /** Stays in view beside the buttons. */
  note?: ReactNode;
  /** It tells of work that has begun, so there is nothing to cancel. Escape does not close one that is unfinished. */
  report?: "unfinished" | "finished";
  onClose: () => void;
  children: ReactNode;
}

/** Asks before a change. The browser keeps the focus inside it, and closes it on Escape. */
export function Dialog(props: DialogProps): ReactNode {
  const { title, verb, danger, disabled, work, note, report, onClose, children } = props;
  const [ref, titleId] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const opener = document.activeElement;
    ref.current?.showModal();
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
  }, [ref]);
  // Closing would look like a way to take back what has been sent.
  const isSent = work.isPending && !work.isCancellable;
  const staysOpen = isSent || report === "unfinished";
  return (
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      onCancel={(event) => staysOpen && event.preventDefault()}
      onClose={onClose}
      onKeyDown={(event) => {
        // The key that opened it may still be held down, and a browser closes on a second Escape whatever onCancel does.
        if (event.key === "Enter" ? event.repeat : event.key === "Escape" && staysOpen) event.preventDefault();
      }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!work.isPending) work.mutate();
        }}
      >
        <h2 id={titleId}>{title}</h2>
        <div className="dialog-body stack">{children}</div>
        <footer>
          {note}
          <Failure error={work.error} />
          {!report && (
            <button type="button" disabled={isSent} onClick={onClose}>
              Cancel
            </button>
          )}
          <WorkButton type="submit" className={danger ? "danger" : "primary"} disabled={disabled} busy={work.isPending}>
            {verb}
          </WorkButton>
        </footer>
      </form>
    </dialog>
  );
}
