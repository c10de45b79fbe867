import { expect, test } from "vitest";
import { ApiError } from "../../cluster/index.ts";
import { isTransient } from "./persist.ts";

const CONVERTING = "failed to convert new object (shop/web; /v1, Kind=Secret) to proper version";

test.each([
  ["failed to create typed patch object (shop/web; /v1, Kind=Secret): .data.key: expected string", false],
  [`${CONVERTING}: unable to convert unstructured object to /v1, Kind=Secret: illegal base64 data`, false],
  [`${CONVERTING}: conversion webhook failed: connection refused`, true],
  ["etcdserver: request timed out", true],
])("a 500 that says %j is transient: %s", (message, expected) => {
  expect(isTransient(new ApiError(500, { message }))).toBe(expected);
});
