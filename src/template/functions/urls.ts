// Go's net/url, which keeps what the URL class would tidy, and takes references without a host.
import { fail } from "../errors.ts";
import { defineFunction as fn, type Functions } from "../values/functions.ts";
import { asBytes, asText, percentEscape, replaceEach } from "../values/text.ts";
import { type Dict, entry } from "../values/values.ts";

const malformed = (): never => fail("the text is not a URL.");

const decode = (text: string): string =>
  asText(
    replaceEach(asBytes(text), /%([\da-f]{2})?/gi, (code) =>
      code === "%" ? malformed() : String.fromCharCode(Number.parseInt(code.slice(1), 16)),
    ),
  );

function cut(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

function normalUser(userinfo: string): string {
  if (/[^-\w.:~!$&'()*+,;=%@]/.test(userinfo)) malformed();
  const parts = cut(userinfo, ":").filter((part) => part !== undefined);
  return parts.map((part) => percentEscape(decode(part), /[^-\w.~$&+,;=]/g)).join(":");
}

function parseUrl(text: string): Dict {
  const [address, fragment = ""] = cut(text, "#");
  if (/[^ -~\u0080-\uffff]/.test(address)) malformed();
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(address)?.[0] ?? "";
  const [rest, query = ""] = cut(scheme ? address.slice(scheme.length + 1) : address, "?");
  const empty = { host: "", hostname: "", path: "", opaque: "", userinfo: "" };
  const url = { ...empty, scheme: scheme.toLowerCase(), query, fragment: decode(fragment) };
  if (scheme && !rest.startsWith("/")) return { ...url, opaque: rest };
  if (cut(rest, "/")[0].includes(":")) malformed();
  if (!rest.startsWith("//") || (!scheme && rest.startsWith("///"))) return { ...url, path: decode(rest) };
  const [authority] = cut(rest.slice(2), "/");
  const at = authority.lastIndexOf("@");
  const host = authority.slice(at + 1);
  const [, bracketed, name] =
    /^(?:\[([\da-f:.]+)\]|([-\w.~!$&'()*+,;=<>"\u0080-\uffff]*))(?::\d*)?$/i.exec(host) ?? malformed();
  const userinfo = at < 0 ? "" : normalUser(authority.slice(0, at));
  return { ...url, host, hostname: bracketed ?? name, userinfo, path: decode(rest.slice(2 + authority.length)) };
}

function joinUrl(parts: Dict): string {
  const part = (key: string): string => {
    const value = entry(parts, key) ?? "";
    return typeof value === "string" ? value : fail(`"${key}" must be a string.`);
  };
  const [scheme, host, user, query, fragment] = [
    part("scheme"),
    part("host"),
    part("userinfo"),
    part("query"),
    part("fragment"),
  ];
  const path = part("path") === "*" ? "*" : percentEscape(part("path"), /[^-\w.~$&+,/:;=@]/g);
  const authority = (user && `${normalUser(user)}@`) + percentEscape(host, /[^-\w.~!$&'()*+,;=:[\]<>"]/g);
  const start = authority || (scheme && path) ? `//${authority}` : cut(path, "/")[0].includes(":") ? "./" : "";
  const middle = part("opaque") || start + (host && path && !path.startsWith("/") ? "/" : "") + path;
  const end = (query && `?${query}`) + (fragment && `#${percentEscape(fragment, /[^-\w.~$&+,/:;=?@!()*]/g)}`);
  return (scheme && `${scheme}:`) + middle + end;
}

export const URLS: Functions = { urlParse: fn("string", parseUrl), urlJoin: fn("map", joinUrl) };
