import { type RepositoryLogin, RequestRefused } from "../../api/index.ts";

type Fields = Readonly<Record<string, string | undefined>>;

/** Each way to log in. A client certificate is none of them: it goes with any. */
const LOGIN_KEYS = [
  "username password bearerToken sshPrivateKey githubAppID githubAppInstallationID githubAppPrivateKey",
  "gcpServiceAccountKey useAzureWorkloadIdentity azureServicePrincipalClientSecret",
].flatMap((line) => line.split(" "));

/** The keys of a Secret that a new login sets or removes. A password alone keeps the stored username. */
export function loginChange(stored: Fields, login: RepositoryLogin): Fields {
  const given: Fields = login;
  if (!["password", "bearerToken", "sshPrivateKey", "githubAppPrivateKey"].some((key) => given[key]))
    throw new RequestRefused("invalid", "Give a password, a token or a key.");
  // Without a real password, the stored name is itself the old token.
  const hasName = stored.password !== undefined && stored.password !== "x-oauth-basic";
  const username = login.username || (login.password && hasName ? stored.username : undefined);
  return { ...Object.fromEntries(LOGIN_KEYS.map((key) => [key, given[key] || undefined])), username };
}
