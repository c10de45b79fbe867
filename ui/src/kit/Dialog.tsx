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
  onClose: () => void;
  children: ReactNode;
}

/** Asks before a change. The browser keeps the focus inside it, and closes it on Escape. */
export function Dialog({ title, verb, danger, disabled, work, note, onClose, children }: DialogProps): ReactNode {
  const [ref, titleId] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const opener = document.activeElement;
    ref.current?.showModal();
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
  }, [ref]);
  // Closing would look like a way to take back what has been sent.
  const isSent = work.isPending && !work.isCancellable;
  return (
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      onCancel={(event) => isSent && event.preventDefault()}
      onClose={onClose}
      // The key that opened it may still be held down.
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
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
          <button type="button" disabled={isSent} onClick={onClose}>
            Cancel
          </button>
          <WorkButton type="submit" className={danger ? "danger" : "primary"} disabled={disabled} busy={work.isPending}>
            {verb}
          </WorkButton>
        </footer>
      </form>
    </dialog>
  );
}
