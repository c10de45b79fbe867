import { RequestRefused } from "../../api/index.ts";
import type { ObjectRef } from "../../cluster/index.ts";
import { dataOf, type RegisteredCluster, registeredClusters, SECRETS } from "../../home/index.ts";
import { type KubeObject, stringAt, stringifyJson, tryParseJson } from "../../model/index.ts";
import type { Account } from "../../setup/index.ts";
import { type Backend, homeShows } from "../backend.ts";
import { secretData } from "../home.ts";
import { awaitToken, tokenManifest } from "./account.ts";
import { probing } from "./registry.ts";
import { storeSecret } from "./secret.ts";

/** What a token from a service account's Secret says of itself. */
function originOf(token = ""): { account: Account; secret: string } | undefined {
  const claims = tryParseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  const [namespace, name, secret] = ["namespace", "service-account.name", "secret.name"].map((claim) =>
    stringAt(claims, `kubernetes.io/serviceaccount/${claim}`),
  );
  return namespace && name && secret ? { account: { namespace, name }, secret } : undefined;
}

function withBearerToken(secret: KubeObject, bearerToken: string): KubeObject {
  const fields = dataOf(secret);
  const config = stringifyJson({ ...(tryParseJson(fields.config ?? "") as object), bearerToken });
  return { ...secret, data: secretData({ ...fields, config }) };
}

/** The old token is revoked last: once the new one works, and every registration in `holders` has it. */
export async function rotateToken(
  backend: Backend,
  registered: RegisteredCluster,
  holders: readonly RegisteredCluster[],
): Promise<void> {
  const old = registered.connection?.token;
  const origin = originOf(old);
  if (!origin || !registered.secret) {
    throw new RequestRefused(
      "invalid",
      `${registered.name} does not log in with the token of a service account's Secret, so there is none to rotate.`,
    );
  }
  const { account } = origin;
  const { limits } = (await backend.home()).settings;
  const tokenSecret = (name: string): ObjectRef => ({ type: SECRETS, namespace: account.namespace, name });
  const manifest = tokenManifest(account);
  const metadata = { ...manifest.metadata, name: undefined, generateName: `${account.name}-token-` };
  const stored = registered.secret;
  await probing(registered, backend.cluster, limits, async (client) => {
    const { name = "", uid } = (await client.create(SECRETS, account.namespace, { ...manifest, metadata })).metadata;
    let token: string;
    try {
      token = await awaitToken(client, account, name);
      const [renewed] = registeredClusters([withBearerToken(stored, token)]) as [RegisteredCluster];
      await probing(renewed, backend.cluster, limits, (each) => each.discover());
    } catch (error) {
      await client.delete(tokenSecret(name), { uid });
      throw error;
    }
    for (const { secret } of holders) if (secret) await storeSecret(backend.cluster, withBearerToken(secret, token));
    await homeShows(backend, ({ clusters }) => clusters.every(({ connection }) => connection?.token !== old));
    const revoked = await client.get(tokenSecret(origin.secret));
    if (revoked && dataOf(revoked).token === old)
      await client.delete(tokenSecret(origin.secret), { uid: revoked.metadata.uid });
  });
}
