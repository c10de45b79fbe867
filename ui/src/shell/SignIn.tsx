import { type ReactNode, useState } from "react";
import { cache } from "../api/cache.ts";
import { ARGO, BASE, send, withQuery } from "../api/http.ts";
import type { LoginOptions } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { Field } from "../kit/Fields.tsx";
import { useTitle } from "../kit/hooks.ts";
import { Mark } from "../kit/Icon.tsx";
import { Failure, Notice } from "../kit/States.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";

function PasswordForm(): ReactNode {
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const signIn = useWork({
    // The session is the cookie, which scripts cannot read. The reply's token is dropped.
    mutationFn: async () => {
      await send("POST", `${ARGO}/session`, { username, password });
    },
    // The last session may have been another user's.
    onSuccess: () => cache.resetQueries(),
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        signIn.mutate();
      }}
    >
      <Field
        label="Username"
        name="username"
        autoComplete="username"
        required
        autoFocus
        value={username}
        onChange={setUsername}
      />
      <Field
        label="Password"
        name="password"
        type="password"
        autoComplete="current-password"
        required
        value={password}
        onChange={setPassword}
      />
      <Failure error={signIn.error} />
      <WorkButton type="submit" className="primary" busy={signIn.isPending}>
        Sign in
      </WorkButton>
    </form>
  );
}

export function SignIn({ options: { password, singleSignOn } }: { options: LoginOptions }): ReactNode {
  useTitle("Sign in");
  return (
    <main className="sign-in stack">
      <header>
        <Mark />
        <h1>Tercet</h1>
        <p className="quiet">Git, last applied and live. And why they differ.</p>
      </header>
      <div className="card padded stack">
        {singleSignOn && (
          <a
            className="button"
            href={withQuery(`${BASE}/auth/login`, { return_url: location.pathname + location.search })}
          >
            Sign in with {singleSignOn}
          </a>
        )}
        {password && <PasswordForm />}
        {!password && !singleSignOn && (
          <Notice tone="warn" title="Nobody can sign in.">
            Enable an account or set oidc.config in argocd-cm.
          </Notice>
        )}
      </div>
    </main>
  );
}
