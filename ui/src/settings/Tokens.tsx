import { type ReactNode, useState } from "react";
import { useWork } from "../api/work.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Field, Switch } from "../kit/Fields.tsx";
import { useNow } from "../kit/hooks.ts";
import { Notice } from "../kit/States.tsx";
import { Snippet } from "../kit/Text.tsx";
import { Ask, Removal } from "./Ask.tsx";
import { LIVES, lifeOf, type Token } from "./tokens.ts";

type Life = keyof typeof LIVES;

interface TokensProps {
  /** The account or the role. */
  owner: string;
  tokens: readonly Token[];
  /** Each is absent where it is not allowed. */
  create?: (wanted: { id: string; expiresIn: number }) => Promise<{ token: string }>;
  revoke?: (token: Token) => Promise<unknown>;
}

interface NewTokenProps extends Required<Pick<TokensProps, "owner" | "create">> {
  onMade: (made: { id: string; token: string }) => void;
  onClose: () => void;
}

function NewToken({ owner, create, onMade, onClose }: NewTokenProps): ReactNode {
  const [name, setName] = useState("");
  const [life, setLife] = useState<Life>("30 days");
  const id = name.trim();
  const work = useWork({
    mutationFn: async () => onMade({ id, ...(await create({ id, expiresIn: LIVES[life] })) }),
    onSuccess: onClose,
  });
  return (
    <Dialog title={`New token for ${owner}`} verb="Create" work={work} onClose={onClose}>
      <Field label="Name" required pattern=".*\w.*" placeholder="What will use it" value={name} onChange={setName} />
      <div className="stack tight">
        <b>Expires after</b>
        <Switch label="Expires after" choices={Object.keys(LIVES) as Life[]} value={life} onChange={setLife} />
      </div>
      <small>Whoever holds it has the rights of {owner}.</small>
    </Dialog>
  );
}

export function Tokens({ owner, tokens, create, revoke }: TokensProps): ReactNode {
  const [made, setMade] = useState<{ id: string; token: string }>();
  const now = useNow(60_000);
  return (
    <div className="stack tight">
      {tokens.map((token) => {
        const name = token.id || "without a name";
        const remove = async (): Promise<void> => {
          await revoke?.(token);
          setMade((shown) => (shown?.id === token.id ? undefined : shown));
        };
        return (
          <div key={`${token.id} ${token.issuedAt}`} className="row">
            <span className="grow">
              Token <b>{name}</b> <small>{lifeOf(token, now)}</small>
            </span>
            {revoke && (
              <Ask small label="Revoke" about={name}>
                {(close) => (
                  <Removal verb="Revoke" what={`the token ${name}`} remove={remove} onClose={close}>
                    Whatever uses it can no longer act as {owner}.
                  </Removal>
                )}
              </Ask>
            )}
          </div>
        );
      })}
      {made && (
        <>
          <Notice tone="warn" title={`Copy the token ${made.id} now.`}>
            It is not stored, and cannot be shown again.
          </Notice>
          <Snippet text={made.token} label="Copy token" />
        </>
      )}
      <div className="row">
        {tokens.length === 0 && <span className="quiet">No tokens.</span>}
        {create && (
          <Ask small label="New token" about={`for ${owner}`}>
            {(close) => <NewToken owner={owner} create={create} onMade={setMade} onClose={close} />}
          </Ask>
        )}
      </div>
    </div>
  );
}
