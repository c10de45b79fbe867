import nodemailer from "nodemailer";
import { TercetError } from "../../model/index.ts";
import { trusting } from "../../platform/index.ts";
import { checkAddress } from "../../source/index.ts";
import { TIMEOUT_MS, Undelivered, unreachable } from "../http.ts";
import type { Send } from "../service.ts";

type SmtpError = Error & { readonly code?: string; readonly responseCode?: number };

const FIXES: Readonly<Record<string, string>> = {
  EAUTH: "Check the username and the password.",
  ETLS: "A password is sent only over TLS. Use a port that has STARTTLS, or 465.",
  EENVELOPE: "Check the sender and the recipients.",
};

/** It does not quote the server, whose words may repeat the login. */
function failureOf(error: SmtpError): TercetError {
  const { code = "", responseCode, message } = error;
  if (responseCode && responseCode < 500) return new Undelivered(`It answered ${responseCode}.`);
  if (responseCode) return new TercetError(`It answered ${responseCode}.`, { fix: FIXES[code] });
  // nodemailer replaces the code that TLS gives.
  if (!message.includes("certificate")) return unreachable(error);
  return new Undelivered("Its certificate is not trusted. Renew it, or add its authority to argocd-tls-certs-cm.");
}

export const email: Send = async ({ settings, part, message, recipient }, { accessTo }) => {
  const [host, port] = [settings.text("host").trim(), Number(settings.text("port")) || 25];
  const [user, pass] = [settings.text("username"), settings.text("password")];
  const to = recipient.split(",").flatMap((each) => each.trim() || []);
  if (to.length === 0) throw new TercetError("The subscription names no address.");
  const addresses = await checkAddress(host);
  const transport = nodemailer.createTransport({
    // It connects to an address that was checked.
    host: addresses.find((address) => !address.includes(":")) ?? addresses[0] ?? host,
    port,
    secure: port === 465,
    // A password leaves this machine only encrypted.
    requireTLS: Boolean(pass) && !["localhost", "127.0.0.1", "::1"].includes(host),
    auth: pass ? { user, pass } : undefined,
    tls: {
      ...trusting(accessTo(`https://${host}`).ca),
      ...(!addresses.includes(host) && { servername: host }),
      rejectUnauthorized: !settings.flag("insecure_skip_verify"),
    },
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  const body = part.text("body") || message;
  const mail = {
    from: settings.text("from"),
    to,
    subject: part.text("subject"),
    [settings.flag("html") ? "html" : "text"]: body,
  };
  await transport.sendMail(mail).catch((error: SmtpError) => {
    throw failureOf(error);
  });
};
