import { expect, test } from "vitest";
import { application, configMap } from "../../../test/support/manifests.ts";
import { homeFrom } from "../../home/index.ts";
import { keyId } from "../../model/index.ts";
import { newHolderOf } from "./sharing.ts";

const KEY = { group: "", kind: "ConfigMap", namespace: "shop", name: "flags" };
const named = (name: string) => application(name, { repoURL: "https://git.example.invalid/shop", namespace: "shop" });
const annotations = { "argocd.argoproj.io/tracking-id": "owner:/ConfigMap:shop/flags" };
const live = configMap("flags", {}, { namespace: "shop", annotations });
const declaring = (...keys) => ({ named: new Set(keys.map(keyId)), namespaces: new Set(), children: [] });

test.for([
  ["holds it if it has come to declare it again", "owner", declaring(KEY), "owner"],
  ["gives it up if it does not declare it", "owner", declaring(), undefined],
  ["that had let go of it gives it up when it cannot be read", "owner", undefined, undefined],
  ["that is new holds it when it cannot be read", undefined, undefined, "owner"],
])("before a write, an object's owner %s", async ([, sharedWith, declared, holder]) => {
  const home = homeFrom("argocd", [], []);
  const peers = {
    local: { server: "https://10.0.0.1" },
    home: () => home,
    applications: async () => [named("owner")],
    declarations: { of: async () => declared },
  };
  const context = { application: named("taker"), instance: "taker", settings: home.settings, peers };
  expect(await newHolderOf(context, { key: KEY, sharedWith }, live)).toBe(holder);
});
