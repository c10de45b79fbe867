import { deletionHealth, type Health, healthOf } from "../health/index.ts";
import { gvkOf, healthScriptFor, setting, type KubeObject, type Settings, TercetError } from "../model/index.ts";
import type { Scripts } from "../scripts/index.ts";
import { withoutDecrypted } from "./decrypted.ts";

/** A live object's health: by the user's script for its kind if there is one, and else by the built-in rules. */
async function healthByRules(object: KubeObject, settings: Settings, scripts: Scripts): Promise<Health | undefined> {
  const custom = healthScriptFor(settings, gvkOf(object));
  if (!custom) {
    return healthOf(object, {
      childApplications: setting(settings.data, "tercet.health.childApplications"),
      usualConditions: setting(settings.data, "tercet.health.usualConditions"),
    });
  }
  const subject = `The health script ${custom.origin} in argocd-cm`;
  try {
    const health = deletionHealth(object) ?? (await scripts.luaHealth(custom.script, object, settings.limits));
    return health ?? { status: "Progressing", message: `${subject} gave no status`, undecided: true };
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    return { status: "Unknown", message: `${subject} failed: ${error.message}` };
  }
}

/** Its message may quote a decrypted value. `manifest` tells of those in an object that Tercet has not written yet. */
export const assessHealth = async (
  object: KubeObject,
  settings: Settings,
  scripts: Scripts,
  manifest?: KubeObject,
): Promise<Health | undefined> => withoutDecrypted(await healthByRules(object, settings, scripts), [object, manifest]);
