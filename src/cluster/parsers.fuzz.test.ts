import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { afterAll, expect } from "vitest";
import { damaged, holds, soup, withstands } from "../../test/support/fuzz.ts";
import { TercetError } from "../model/index.ts";
import { loadKubeconfig } from "./credentials/kubeconfig.ts";
import { errorOf, readLines, retryAfterMs } from "./transport/reply.ts";

holds(
  "a watch's lines are the same wherever its bytes are cut",
  fc.asyncProperty(soup(["\n", "\r", "a", "é", "日", "😀"]), fc.array(fc.nat(40)), async (text, cuts) => {
    const [bytes, places] = [Buffer.from(text), [0, ...cuts.sort((a, b) => a - b), Infinity]];
    const body = Readable.from(
      places.slice(1).map((end, index) => bytes.subarray(places[index], end)),
      { objectMode: false },
    );
    const lines = [];
    for await (const line of readLines({ body, cut: () => false }, { server: "a", limits: { responseBytes: 100 } }))
      lines.push(line);
    expect(lines).toEqual(text === "" ? [] : text.replace(/\n$/, "").split("\n"));
  }),
);

withstands("headers", (text) => retryAfterMs({ "retry-after": text }), ["Fri, 25 Dec ", " GMT", ..."19:- a".split("")]);

holds(
  "a damaged Status is an error with a message",
  fc.property(
    damaged({ kind: "Status", message: "no", reason: "Invalid", details: { causes: [{ reason: "a", field: "b" }] } }),
    (status) => {
      const error = errorOf({ status: 422, headers: {}, text: JSON.stringify(status) }, "a");
      expect([
        error instanceof TercetError,
        error.causes.filter((cause) => typeof cause !== "object" || !cause),
      ]).toEqual([true, []]);
    },
  ),
);

const folder = mkdtempSync(join(tmpdir(), "tercet-fuzz-"));
afterAll(() => rmSync(folder, { recursive: true }));

const exec = {
  command: "login",
  apiVersion: "client.authentication.k8s.io/v1",
  args: ["a"],
  env: [{ name: "A", value: "hunter2" }],
};
const sound = {
  "current-context": "a",
  contexts: [{ name: "a", context: { cluster: "a", user: "a", namespace: "a" } }],
  clusters: [
    {
      name: "a",
      cluster: {
        server: "https://cluster.example.test",
        "certificate-authority-data": "YQ==",
        extensions: [{ name: "a" }],
      },
    },
  ],
  users: [{ name: "a", user: { token: "hunter2", as: "a", "as-groups": ["a"], "as-user-extra": { a: ["a"] }, exec } }],
};

holds(
  "a damaged kubeconfig gives a server, or an error that quotes no credential",
  fc.asyncProperty(damaged(sound), fc.nat(3000), async (config, length) => {
    const kubeconfig = join(folder, "config");
    writeFileSync(kubeconfig, JSON.stringify(config).slice(0, length));
    // With a folder for the pod's account that holds none.
    const result = await loadKubeconfig({ kubeconfig }, folder).catch((error) => error);
    if (result instanceof Error)
      expect([result instanceof TercetError, result.message.includes("hunter2")]).toEqual([true, false]);
    else expect(result.server).toContain("://");
  }),
  100,
);
