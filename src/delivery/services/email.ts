import nodemailer from "nodemailer";
import { TercetError } from "../../model/index.ts";
import { trusting } from "../../platform/index.ts";
import { checkAddress } from "../../source/index.ts";
import { TIMEOUT_MS, Undelivered, unreachable } from "../http.ts";
import type { Send } from "../service.ts";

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
  await transport.sendMail(mail).catch((error: { responseCode?: number }) => {
    if (!error.responseCode) throw unreachable(error);
    throw new (error.responseCode < 500 ? Undelivered : TercetError)(`It answered ${error.responseCode}.`);
  });
};
