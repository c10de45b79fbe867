import type { SecureContextOptions, SecureVersion } from "node:tls";
import { type SettingsData, setting, TercetError } from "../../model/index.ts";

const SUITE =
  /^TLS_ECDHE_(RSA|ECDSA)_WITH_(?:AES_(128|256)_(?:CBC_(SHA)|(GCM_SHA(?:256|384)))|CHACHA20_POLY1305_SHA256)$/;
/** Those of TLS 1.3, which as in Argo CD are always on. */
const FIXED = ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"];

function opensslName(suite: string): string {
  const [, signature, bits, cbc, gcm] = SUITE.exec(suite) ?? [];
  if (!signature) {
    throw new TercetError(
      `argocd-cmd-params-cm: server.tls.ciphers names "${suite}", which is no secure suite. Write one such as TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384.`,
    );
  }
  return `ECDHE-${signature}-${bits ? `AES${bits}-${cbc ?? gcm?.replace("_", "-")}` : "CHACHA20-POLY1305"}`;
}

const versionOf = (given: string): SecureVersion => (given === "1.3" ? "TLSv1.3" : "TLSv1.2");

/** What the `server.tls.*` keys ask of the server. */
export function tlsOptions(
  settings: SettingsData,
): Pick<SecureContextOptions, "minVersion" | "maxVersion" | "ciphers"> {
  const [least, most] = [setting(settings, "server.tls.minversion"), setting(settings, "server.tls.maxversion")];
  if (most < least || most < "1.2")
    throw new TercetError(
      "argocd-cmd-params-cm: server.tls.maxversion must be at least 1.2, and at least server.tls.minversion.",
    );
  const listed = setting(settings, "server.tls.ciphers");
  const suites = listed.filter((suite) => !FIXED.includes(suite)).map(opensslName);
  return {
    minVersion: versionOf(listed.length > 0 && suites.length === 0 ? "1.3" : least),
    maxVersion: versionOf(most),
    ciphers: suites.length > 0 ? [...FIXED, ...suites].join(":") : undefined,
  };
}
