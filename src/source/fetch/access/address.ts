import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { TercetError } from "../../../model/index.ts";

/** Gives every address of a host name. */
export type Resolver = (host: string) => Promise<readonly string[]>;

const systemResolver: Resolver = async (host) => (await lookup(host, { all: true })).map(({ address }) => address);

// Clouds serve a node's own credentials at these addresses.
const REFUSED = new BlockList();
REFUSED.addSubnet("169.254.0.0", 16);
REFUSED.addSubnet("fe80::", 10, "ipv6");
REFUSED.addSubnet("fd00:ec2::", 32, "ipv6");
REFUSED.addAddress("100.100.100.200");

/**
 * Resolves a host and throws if any of its addresses is link-local. Connect to the addresses returned, since a second
 * lookup may give others. A name that does not resolve here gives none: a proxy or an SSH alias may still know it.
 */
export async function checkAddress(host: string, resolver: Resolver = systemResolver): Promise<readonly string[]> {
  const bare = host.replace(/^\[|\]$/g, "");
  const addresses = isIP(bare) ? [bare] : await resolver(bare).catch(() => []);
  const refused = addresses.find((address) =>
    REFUSED.check(address.replace(/%.*/, ""), isIP(address) === 6 ? "ipv6" : "ipv4"),
  );
  if (refused === undefined) return addresses;
  throw new TercetError(
    `${host} leads to ${refused}, a link-local or cloud metadata address, which Tercet does not contact. Use another address.`,
  );
}

/** A repository's proxy is its registrant's choice, like its URL. Git also takes one that has no scheme. */
export async function checkProxy(proxy: string | undefined, resolver?: Resolver): Promise<void> {
  if (!proxy) return;
  const url = `http://${proxy.trim().replace(/^[a-z\d]+:\/\//i, "")}`;
  if (!URL.canParse(url)) throw new TercetError("The repository's proxy is not a URL. Write it as http://host:port.");
  await checkAddress(new URL(url).hostname, resolver);
}
