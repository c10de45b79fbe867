import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap } from "../support/manifests.ts";
import { scratch, yaml } from "../support/scratch.ts";
import { ageKey } from "../support/sops.ts";

const { namespace, deploy } = await home();

test("the user's own key serves a command, and doctor says that the controller lacks it", async () => {
  const key = ageKey();
  const app = await deploy(
    {
      "Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\n",
      "values.yaml": key.encrypt("a.yaml", { token: "marker-own" }),
      "templates/a.yaml": configMap("links", { url: "{{ randAlpha 8 }}/{{ .Values.token }}" }),
    },
    { syncPolicy: { syncOptions: ["ServerSideApply=true"] } },
  );
  const file = join(scratch(), "app.yaml");
  writeFileSync(file, yaml(app.manifest));
  const run = (args: string[], env: Record<string, string> = { SOPS_AGE_KEY: key.identity }) =>
    tercet([...args, "-n", namespace], { kubeconfig: cluster.kubeconfig, env });

  expect(await run(["diff", "-f", file], {})).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("SOPS_AGE_KEY_FILE"),
  });
  expect(await run(["sync", "-f", file])).toMatchObject({ code: 0 });
  const written = await app.live(configMap("links"));
  expect(written.data.url).toMatch(/^\w{8}\/marker-own$/);
  // The marks are the same for the next made-up value, so nothing is written again.
  expect(await run(["sync", "-f", file])).toMatchObject({ code: 0 });
  expect(await app.live(configMap("links"))).toEqual(written);
  expect((await run(["doctor", app.name])).stdout).toMatch(
    /values.yaml is encrypted with SOPS, and only a key of this/,
  );
});
