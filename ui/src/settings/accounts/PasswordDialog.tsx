import { type ReactNode, useState } from "react";
import { cache } from "../../api/cache.ts";
import { ARGO, send } from "../../api/http.ts";
import { useWork } from "../../api/work.ts";
import { Dialog } from "../../kit/Dialog.tsx";
import { Field } from "../../kit/Fields.tsx";

export function PasswordDialog({ name, me, onClose }: { name: string; me: string; onClose: () => void }): ReactNode {
  const [currentPassword, setCurrent] = useState("");
  const [newPassword, setNew] = useState("");
  const [repeated, setRepeated] = useState("");
  const work = useWork({
    async mutationFn() {
      if (repeated !== newPassword) throw new Error("The two new passwords differ.");
      await send("PUT", `${ARGO}/account/password`, { name, currentPassword, newPassword });
      if (name !== me) return;
      // The change has ended this session too. If no new one can be had, the sign-in shows.
      await send("POST", `${ARGO}/session`, { username: name, password: newPassword }).catch(() => undefined);
      void cache.invalidateQueries();
    },
    onSuccess: onClose,
  });
  const secret = { type: "password", required: true };
  return (
    <Dialog title={`Change the password of ${name}`} verb="Change password" work={work} onClose={onClose}>
      <Field
        label="Your current password"
        autoComplete="current-password"
        value={currentPassword}
        onChange={setCurrent}
        {...secret}
      />
      <Field label="New password" autoComplete="new-password" value={newPassword} onChange={setNew} {...secret} />
      <Field label="Repeat it" autoComplete="new-password" value={repeated} onChange={setRepeated} {...secret} />
      <small>
        This ends {name === me ? "your other sessions" : `the sessions of ${name}`}, and the tokens that the account has
        now stop working.
      </small>
    </Dialog>
  );
}
