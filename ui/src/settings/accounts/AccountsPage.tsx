import type { ReactNode } from "react";
import { cache, useGet } from "../../api/cache.ts";
import { ARGO, send, TERCET } from "../../api/http.ts";
import { useRights } from "../../api/rights.ts";
import type { LoginOptions, UserInfo } from "../../api/types.ts";
import { Ask } from "../Ask.tsx";
import { Listing } from "../Listing.tsx";
import { Tokens } from "../Tokens.tsx";
import type { Token } from "../tokens.ts";
import { PasswordDialog } from "./PasswordDialog.tsx";

interface Account {
  readonly name: string;
  readonly enabled: boolean;
  readonly capabilities: readonly string[];
  readonly tokens: readonly Token[];
}

const ACCOUNTS = `${ARGO}/account`;
const HINT = (
  <>
    A local account is a key <code>accounts.NAME</code> of the ConfigMap argocd-cm, with <code>login</code> for a
    password and <code>apiKey</code> for tokens. People who use single sign-on need none.
  </>
);

const renew = (): Promise<void> => cache.invalidateQueries({ queryKey: [ACCOUNTS] });

/** `me` is the user's own account, if they have a local one. */
function AccountCard({ account, me }: { account: Account; me?: string }): ReactNode {
  const { name, enabled, capabilities, tokens } = account;
  const [mayUpdate] = useRights([["accounts", "update", name]]);
  const readOnly = useGet<LoginOptions>(`${TERCET}/login`).data?.readOnly;
  const mayChange = mayUpdate || (name === me && !readOnly);
  const hasTokens = capabilities.includes("apiKey");
  const url = `${ACCOUNTS}/${encodeURIComponent(name)}/token`;
  const create = (wanted: object): Promise<{ token: string }> =>
    send<{ token: string }>("POST", url, wanted).finally(renew);
  const revoke = ({ id = "" }: Token): Promise<unknown> =>
    send("DELETE", `${url}/${encodeURIComponent(id)}`).finally(renew);
  return (
    <section className="card" aria-label={name}>
      <header>
        <h2>{name}</h2>
        {name === me && <span className="tag busy">you</span>}
        {!enabled && <span className="tag warn">disabled</span>}
        <span className="quiet described">{capabilities.join(", ")}</span>
        {mayChange && me && capabilities.includes("login") && (
          <Ask small label="Change password">
            {(close) => <PasswordDialog name={name} me={me} onClose={close} />}
          </Ask>
        )}
      </header>
      {(hasTokens || tokens.length > 0) && (
        <div className="padded">
          <Tokens
            owner={name}
            tokens={tokens}
            create={mayChange && hasTokens ? create : undefined}
            revoke={mayChange ? revoke : undefined}
          />
        </div>
      )}
    </section>
  );
}

export default function AccountsPage(): ReactNode {
  const user = useGet<UserInfo>(`${ARGO}/session/userinfo`).data;
  const me = user?.iss === "argocd" ? user.username : undefined;
  return (
    <Listing<Account> title="Accounts" url={ACCOUNTS} hint={HINT}>
      {(items) =>
        items
          .toSorted((a, b) => Number(b.name === me) - Number(a.name === me))
          .map((account) => <AccountCard key={account.name} account={account} me={me} />)
      }
    </Listing>
  );
}
