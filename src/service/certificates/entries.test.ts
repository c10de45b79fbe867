import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { certificatesIn, withCertificates, withoutCertificates } from "./entries.ts";

// GitHub's published key and its published fingerprint.
const KEY = "AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl";
const FINGERPRINT = "SHA256:+DiY3wvvV6TuJJhbpZisF/zLDA0zPMSvHdkr4UvCOqU";
const OTHER = `${KEY.slice(0, -1)}m`;
const [PEM = "", SECOND = ""] = rootCertificates;
const EMPTY = { knownHosts: "", certificates: {} };

const ssh = (serverName: string, key = KEY) =>
  ({ serverName, certType: "ssh", certSubType: "ssh-ed25519", certData: btoa(key) }) as const;
const https = (serverName: string, pem: string, encoding: BufferEncoding = "utf8") =>
  ({ serverName, certType: "https", certData: Buffer.from(pem, encoding).toString("base64") }) as const;

test("a host's key is listed by its fingerprint, and removed without the lines around it", () => {
  const others = `# ours\r\n@revoked git ssh-ed25519 ${KEY}\r\ngit ssh-ed25519 ${KEY}\r\n`;
  const trust = { ...EMPTY, knownHosts: `[git]:2222 ssh-ed25519 ${KEY} a comment\r\n${others}` };
  const query = { hostNamePattern: "[git]:*" };
  expect(certificatesIn(trust, query)).toEqual([
    { serverName: "[git]:2222", certType: "ssh", certSubType: "ssh-ed25519", certInfo: FINGERPRINT },
  ]);
  expect(withoutCertificates(trust, query).knownHosts).toBe(others);
});

test.each([
  [ssh("git"), ssh("git", OTHER)],
  [https("git", PEM), https("git", SECOND)],
])("the same again changes nothing, and another takes upsert: %#", (first, second) => {
  const { trust } = withCertificates(EMPTY, [first], false);
  expect(withCertificates(trust, [first], false)).toEqual({ trust, changed: [] });
  expect(() => withCertificates(trust, [second], false)).toThrow("upsert");
  expect(withCertificates(trust, [second], true).trust).toEqual(withCertificates(EMPTY, [second], false).trust);
});

test("of a file as people save it, only the certificates are stored", () => {
  const saved = `\uFEFF${PEM}\n-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n`.replaceAll("\n", "\r\n");
  for (const encoding of ["utf8", "utf16le"] as const)
    expect(withCertificates(EMPTY, [https("git", saved, encoding)], false).trust.certificates).toEqual({
      git: `${PEM}\n`,
    });
});

test.each([
  ssh("*"),
  ssh(`git ssh-ed25519 ${KEY}\nother`),
  ssh("git", `${KEY}\n* ssh-ed25519 ${KEY}`),
  { ...ssh("git"), certSubType: "ssh-rsa" },
  ssh("git", ""),
  https("https://git", PEM),
  https("git", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"),
])("what is no host or no key is refused: %#", (item) => {
  expect(() => withCertificates(EMPTY, [item], true)).toThrow(/no host name|certData is no/);
});
