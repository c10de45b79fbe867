import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { TLSSocket } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { homeFrom } from "../../home/index.ts";
import { Fields } from "../../notify/index.ts";
import { createAuthority, issueCertificate } from "../../sandbox/index.ts";
import { Courier, Undelivered } from "../index.ts";

const HOST = "127.0.0.1";
const LOGIN = { username: "cd", password: "the-password" };
const AUTH = `AUTH PLAIN ${btoa("\0cd\0the-password")}`;
const authority = await createAuthority("authority");
const certificate = await issueCertificate(authority, { name: "mail", hosts: [HOST] });

/** A mail server that keeps the lines it gets, in the clear and after STARTTLS. */
async function mailServer({ tls }: { tls: boolean }) {
  const lines = { clear: [] as string[], encrypted: [] as string[] };
  const talk = (socket: Socket, heard: string[]): void => {
    let isData = false;
    const reader = createInterface({ input: socket, crlfDelay: Infinity }).on("error", () => {});
    const answerTo = (line: string): string => {
      if (line.startsWith("EHLO"))
        return `250-mock\r\n${tls && heard === lines.clear ? "250-STARTTLS\r\n" : ""}250 AUTH PLAIN`;
      if (line.startsWith("AUTH")) return line === AUTH ? "235 ok" : `535 not ${line}`;
      return { DATA: "354 go on", STARTTLS: "220 go on" }[line] ?? "250 ok";
    };
    socket.on("error", () => {});
    reader.on("line", (line) => {
      heard.push(line);
      if (!isData || line === ".") socket.write(`${answerTo(line)}\r\n`);
      isData = line === "DATA" || (isData && line !== ".");
      if (line !== "STARTTLS") return;
      reader.close();
      talk(new TLSSocket(socket, { isServer: true, ...certificate }), lines.encrypted);
    });
  };
  const server = createServer((socket) => {
    socket.write("220 mock\r\n");
    talk(socket, lines.clear);
  }).listen(0, HOST);
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const send = (settings: object, { trusted = false, subject = "s", recipient = "a@example.com" } = {}) => {
    const data = trusted ? { [HOST]: authority.cert } : {};
    const trust = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "argocd-tls-certs-cm" }, data };
    const fields = new Fields({ host: HOST, port, from: "cd@example.com", ...settings });
    return new Courier().deliver(
      { type: "email", service: "email", recipient, message: "up", settings: fields, part: new Fields({ subject }) },
      { home: homeFrom("argocd", [trust], [], []), signal: new AbortController().signal },
    );
  };
  return { ...lines, send };
}

test("a mail goes once to all addresses, and a subject stays one header", async () => {
  const { send, clear } = await mailServer({ tls: false });
  await send({}, { subject: "s\r\nBcc: c@example.com", recipient: "a@example.com, b@example.com" });
  expect(clear.filter((line) => /^(?:RCPT|Bcc|up$)/.test(line))).toEqual([
    "RCPT TO:<a@example.com>",
    "RCPT TO:<b@example.com>",
    "up",
  ]);
});

test.each([
  ["is in argocd-tls-certs-cm", {}, true],
  ["is not checked", { insecure_skip_verify: true }, false],
])("the password and the mail go over TLS to a server whose certificate %s", async (_how, settings, trusted) => {
  const { send, clear, encrypted } = await mailServer({ tls: true });
  await send({ ...LOGIN, ...settings }, { trusted });
  expect(clear.slice(1)).toEqual(["STARTTLS"]);
  expect(encrypted).toEqual(expect.arrayContaining([AUTH, "up"]));
});

test("a server with an unknown certificate gets no password, and the mail waits", async () => {
  const { send, clear, encrypted } = await mailServer({ tls: true });
  const error = await send(LOGIN).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(Undelivered);
  expect(String(error)).toContain("argocd-tls-certs-cm");
  expect([...clear.slice(1), ...encrypted]).toEqual(["STARTTLS"]);
});

test("a wrong password is named as the cause, without the server's words", async () => {
  const { send } = await mailServer({ tls: true });
  await expect(send({ ...LOGIN, password: "wrong" }, { trusted: true })).rejects.toThrow(
    /^It answered 535\.\sCheck the username and the password\.$/,
  );
});
