import type { ClusterInput, ClusterItem } from "../../api/index.ts";
import { dataOf, type RegisteredCluster } from "../../home/index.ts";
import { displayUrl, jsonEqual, own, stringAt, tryParseJson } from "../../model/index.ts";

/** The fields that are no credential. Terraform compares them with its own, and without them never stops planning a change. */
export function shownConfig({ connection, secret }: RegisteredCluster): ClusterItem["config"] {
  const { insecure = false, tlsServerName: serverName, proxyUrl } = connection ?? {};
  const aws = own(tryParseJson(dataOf(secret).config ?? ""), "awsAuthConfig");
  const ofAws = ["clusterName", "roleARN", "profile"].filter((name) => stringAt(aws, name));
  return {
    tlsClientConfig: { insecure, ...(serverName && { serverName }) },
    ...(aws && { awsAuthConfig: Object.fromEntries(ofAws.map((name) => [name, stringAt(aws, name)])) }),
    ...(proxyUrl && { proxyUrl: displayUrl(proxyUrl) }),
  };
}

/** A client that sends back the config it was shown, or none, keeps the stored credentials. */
export const keepsConfig = ({ config }: ClusterInput, known: RegisteredCluster | undefined): boolean =>
  known !== undefined && (!config || jsonEqual(config, shownConfig(known)));
