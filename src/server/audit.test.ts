import { expect, test } from "vitest";
import { audited } from "./audit.ts";

const WEB = "group=apps&kind=Deployment&namespace=shop&resourceName=web";
const resource = "apps:Deployment:shop/web";

test.each([
  ["POST /api/v1/applications", "", { metadata: { name: "shop" } }, "create", "applications/shop"],
  ["POST /api/v1/applications/shop/sync", "", { appNamespace: "team" }, "sync", "applications/team/shop"],
  ["PUT /api/v1/applications/shop/spec", "", {}, "update spec", "applications/shop"],
  ["DELETE /api/tercet/v1/applications/shop/freeze", "", undefined, "delete freeze", "applications/shop"],
  ["POST /api/v1/projects", "", { project: { metadata: { name: "team" } } }, "create", "projects/team"],
  ["POST /api/v1/repositories", "", { repo: "https://a:marker@git/x" }, "create", "repositories/https://git/x"],
  ["DELETE /api/v1/repositories/https%3A%2F%2Fa%3Amarker%40git", "", undefined, "delete", "repositories/https://git"],
  ["PUT /api/v1/account/password", "", { name: "ann", newPassword: "marker" }, "update password", "account/ann"],
  ["POST /api/v1/applications/shop/resource/actions", WEB, "restart", "action/restart", "applications/shop", resource],
  ["DELETE /api/v1/applications/shop/resource", WEB, undefined, "delete resource", "applications/shop", resource],
])("%s", (name, query, body, action, object, resource?: string) => {
  expect(audited(name, new URLSearchParams(query), body)).toEqual({ action, object, resource });
});
