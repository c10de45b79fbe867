import { createHash, X509Certificate } from "node:crypto";
import { type CertificateItem, RequestRefused } from "../../api/index.ts";
import { attempt, decodeText, jsonEqual, matchesGlob, own, printable } from "../../model/index.ts";

/** The two ConfigMaps' content: the text of known_hosts, and PEM text by host. */
export interface Trust {
  readonly knownHosts: string;
  readonly certificates: Readonly<Record<string, string>>;
}

export interface CertificateQuery {
  readonly hostNamePattern?: string;
  readonly certType?: string;
  readonly certSubType?: string;
}

const PEM = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;
const HOST = /^[a-z\d][\w.-]*$/i;
/** One or more hosts, each with a port or hashed. No wildcard: that would vouch for a key on other hosts. */
const SSH_HOSTS = /^[\w[|][\w.,:[\]|+/=-]*$/;

/** An SSH key's bytes start with its type. */
function keyTypeOf(key: Buffer): string | undefined {
  const end = key.length > 4 ? 4 + key.readUInt32BE() : key.length;
  return end < key.length ? key.toString("latin1", 4, end) : undefined;
}

/** Nothing for a comment, a marker such as `@revoked`, or a line that ssh would skip. */
function hostKeyIn(line: string): CertificateItem | undefined {
  const [, serverName, certSubType, text = ""] = /^\s*([^\s#@]\S*)\s+(\S+)\s+([\w+/]+=*)(?:\s|$)/.exec(line) ?? [];
  const key = Buffer.from(text, "base64");
  if (!serverName || keyTypeOf(key) !== certSubType) return undefined;
  const certInfo = `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=+$/, "")}`;
  return { serverName, certType: "ssh", certSubType, certInfo };
}

function certificateIn(serverName: string, pem: string): CertificateItem | undefined {
  const certificate = attempt(() => new X509Certificate(pem));
  if (!certificate) return undefined;
  const type = certificate.publicKey.asymmetricKeyType;
  // A certificate that has only alternative names has no subject.
  const certInfo = (certificate.subject as string | undefined)?.split("\n").reverse().join(",");
  return { serverName, certType: "https", certSubType: type === "ec" ? "ecdsa" : type, certInfo };
}

const pemsIn = (text = ""): string[] => text.match(PEM) ?? [];

function selects(query: CertificateQuery, item: CertificateItem | undefined): item is CertificateItem {
  const { hostNamePattern: pattern, certType, certSubType } = query;
  const fits = (wanted: string | undefined, value?: string): boolean => !wanted || wanted === "*" || wanted === value;
  if (!item || !fits(certType, item.certType) || !fits(certSubType, item.certSubType)) return false;
  // The brackets of `[host]:port` are no pattern.
  return !pattern || matchesGlob(pattern.replace(/[[\]{}]/g, "\\$&"), item.serverName);
}

export const certificatesIn = ({ knownHosts, certificates }: Trust, query: CertificateQuery): CertificateItem[] =>
  [
    ...knownHosts.split("\n").map(hostKeyIn),
    ...Object.entries(certificates).flatMap(([host, text]) => pemsIn(text).map((pem) => certificateIn(host, pem))),
  ].filter((item) => selects(query, item));

/** Comments, and whatever cannot be read, stay. */
export function withoutCertificates({ knownHosts, certificates }: Trust, query: CertificateQuery): Trust {
  const hosts = Object.entries(certificates).flatMap(([host, text]) => {
    const left = text.replace(PEM, (pem) => (selects(query, certificateIn(host, pem)) ? "" : pem));
    return left === text || pemsIn(left).length > 0 ? [[host, left] as const] : [];
  });
  const lines = knownHosts.split("\n").filter((line) => !selects(query, hostKeyIn(line)));
  return { knownHosts: lines.join("\n"), certificates: Object.fromEntries(hosts) };
}

function refuse({ serverName }: CertificateItem, problem: string): never {
  throw new RequestRefused("invalid", `${printable(serverName)}: ${problem}`);
}

const DIFFERENT = "another one is stored for this host. To replace it, use upsert.";

function withHostKey(trust: Trust, given: CertificateItem, data: string, upsert: boolean): [Trust, CertificateItem[]] {
  const { serverName } = given;
  if (!SSH_HOSTS.test(serverName)) refuse(given, "this is no host name. Write HOST, or [HOST]:PORT.");
  const line = `${serverName} ${given.certSubType || keyTypeOf(Buffer.from(data, "base64"))} ${data}`;
  const item = /^\S+ \S+ \S+$/.test(line) ? hostKeyIn(line) : undefined;
  if (!item) refuse(given, "certData is no SSH public key of that type. Take one from ssh-keyscan.");
  const lines = trust.knownHosts.trimEnd().split("\n");
  const isRival = (each: CertificateItem | undefined): each is CertificateItem =>
    each?.serverName === serverName && each.certSubType === item.certSubType;
  const rivals = lines.map(hostKeyIn).filter(isRival);
  if (rivals.length > 0 && rivals.every(({ certInfo }) => certInfo === item.certInfo)) return [trust, []];
  if (rivals.length > 0 && !upsert) refuse(given, DIFFERENT);
  const kept = lines.filter((each) => !isRival(hostKeyIn(each)));
  return [{ ...trust, knownHosts: `${[...kept, line].join("\n").trimStart()}\n` }, [item]];
}

function withChain(trust: Trust, given: CertificateItem, data: string, upsert: boolean): [Trust, CertificateItem[]] {
  const { serverName } = given;
  if (!HOST.test(serverName)) refuse(given, "this is no host name. Write it without a scheme or a port.");
  // Only the certificates are stored, never a private key that the file also holds.
  const pems = pemsIn(data.replaceAll("\r", ""));
  const items = pems.flatMap((pem) => certificateIn(serverName, pem) ?? []);
  if (items.length === 0 || items.length < pems.length) refuse(given, "certData is no certificate in PEM form.");
  const stored = pemsIn(own(trust.certificates, serverName) as string | undefined);
  if (jsonEqual(stored, pems)) return [trust, []];
  if (stored.length > 0 && !upsert) refuse(given, DIFFERENT);
  return [{ ...trust, certificates: { ...trust.certificates, [serverName]: `${pems.join("\n")}\n` } }, items];
}

/** Gives the new content, and what is new in it. One bad item refuses all. */
export function withCertificates(
  stored: Trust,
  items: readonly CertificateItem[],
  upsert: boolean,
): { trust: Trust; changed: CertificateItem[] } {
  let trust = stored;
  const changed = items.flatMap((item) => {
    const data = decodeText(Buffer.from(item.certData ?? "", "base64"), "certData").trim();
    const [next, added] = (item.certType === "ssh" ? withHostKey : withChain)(trust, item, data, upsert);
    trust = next;
    return added;
  });
  return { trust, changed };
}
