import { type ReactNode, useState } from "react";
import { useWork } from "../api/work.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Icon, type IconName } from "../kit/Icon.tsx";

interface AskProps {
  label: string;
  /** For a button whose label is repeated on the page. */
  about?: string;
  icon?: IconName;
  small?: boolean;
  children: (close: () => void) => ReactNode;
}

/** A button and the dialog that it opens. */
export function Ask({ label, about, icon, small, children }: AskProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        className={small ? "small" : undefined}
        aria-label={about && `${label} ${about}`}
        onClick={() => setOpen(true)}
      >
        {icon && <Icon name={icon} />}
        {label}…
      </button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}

interface RemovalProps {
  verb: string;
  what: string;
  remove: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** It removes what was there when it opened, whatever the page has loaded since. */
export function Removal({ verb, what, remove, onClose, children }: RemovalProps): ReactNode {
  const [asked] = useState({ what, remove, children });
  const work = useWork({ mutationFn: asked.remove, onSuccess: onClose });
  return (
    <Dialog title={`${verb} ${asked.what}?`} verb={verb} danger work={work} onClose={onClose}>
      <p>{asked.children}</p>
    </Dialog>
  );
}
