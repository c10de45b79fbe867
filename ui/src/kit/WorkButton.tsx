import type { ComponentProps, ReactNode } from "react";
import { Icon, type IconName } from "./Icon.tsx";

interface WorkButtonProps extends ComponentProps<"button"> {
  /** Its request is on its way. */
  busy: boolean;
  icon?: IconName;
}

/**
 * A button that sends a request. It shows that it is at work, and takes no second press meanwhile, nor the second click of a
 * double click. It is not `disabled` then, which would take the keyboard's focus away.
 */
export function WorkButton({ busy, icon, onClick, children, ...button }: WorkButtonProps): ReactNode {
  const shown = busy ? "busy" : icon;
  return (
    <button
      type="button"
      aria-busy={busy}
      onClick={(event) => (busy || event.detail > 1 ? event.preventDefault() : onClick?.(event))}
      {...button}
    >
      {shown && <Icon name={shown} />}
      {children}
    </button>
  );
}
