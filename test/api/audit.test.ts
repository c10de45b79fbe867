import { afterAll, expect, test } from "vitest";
import { silentLog } from "../../src/platform/index.ts";
import { apiServer } from "../support/api.ts";
import { grpcClient } from "../support/grpc.ts";
import { configMap } from "../support/manifests.ts";

const lines: object[] = [];
const api = await apiServer({ log: { ...silentLog, info: (fields) => void lines.push(fields) } });
afterAll(api.stop);

test("each change is one line of the log, by REST or gRPC", async () => {
  const app = await api.deploy({ "a.yaml": configMap("a") });
  const patch = (limit: number) => ({ patch: `{"spec":{"revisionHistoryLimit":${limit}}}`, patchType: "merge" });
  await api.admin.ok("POST", "/api/tercet/v1/validate", app.manifest);
  await api.admin.ok("PATCH", app.argo, patch(1));
  await grpcClient(api.url, { token: api.admin.token }).call("ApplicationService/Patch", {
    name: app.name,
    ...patch(2),
  });
  const line = { user: "admin", action: "update", object: `applications/${app.name}` };
  expect(lines.filter((each) => "action" in each)).toEqual([line, line]);
});
