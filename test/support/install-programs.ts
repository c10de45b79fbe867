// Installs at once all the programs that the tests would otherwise install one by one, each when it is first needed.
import { ensurePrograms } from "../../src/platform/index.ts";
import { ensureActionlint, ensurePromtool } from "../deploy/programs.ts";
import { ensureChromium } from "./browser.ts";
import { ensureGitea, ensureLfs } from "./gitea.ts";
import { ensureGpg } from "./gpg.ts";
import { ensureJsonnet } from "./jsonnet.ts";
import { ensureSsh } from "./ssh.ts";

/** One after the other, since conda locks its cache. */
async function fromConda() {
  const plane = ["etcd", "kube-apiserver", "kube-controller-manager"] as const;
  await ensurePrograms([...plane, "kubectl", "helm", "helm3", "kustomize", "sops"], console.error);
  await ensureGitea();
  await ensureLfs();
  await ensureGpg();
  await ensureSsh();
  await ensureActionlint();
}

// A test that needs a missing program tries again, and fails with the cause.
const installs = await Promise.allSettled([fromConda(), ensureChromium().then(ensureJsonnet).then(ensurePromtool)]);
for (const install of installs) if (install.status === "rejected") console.error(install.reason);
