import { expect, test } from "vitest";
import { metricsAddressFor } from "./listener.ts";

test("metrics share the UI's port on loopback alone", () => {
  const chosen = { host: "::1", port: 9000 };
  expect(metricsAddressFor({ host: "0.0.0.0", port: 8080 }, undefined)).toEqual({ host: "0.0.0.0", port: 8082 });
  expect(metricsAddressFor({ host: "127.0.0.1", port: 8080 }, undefined)).toBeUndefined();
  expect(metricsAddressFor({ host: "127.0.0.1", port: 8080 }, chosen)).toEqual(chosen);
});
