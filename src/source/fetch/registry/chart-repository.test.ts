import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../../model/index.ts";
import { releasesIn } from "./chart-repository.ts";

const index = `apiVersion: v1
entries:
  db:
  - urls: [db-1.0.0.tgz]
    version: 1.0.0
  web:
  - description: |
      One

      two
    urls:
    - web-2.0.0.tgz
    version: 2.0.0
  - urls: [web-1.0.0.tgz]
    version: 1.0.0
generated: "2026-01-01T00:00:00Z"
`;
const urls = (chart) => releasesIn(index, "https://charts.test", chart, DEFAULT_LIMITS).map(({ url }) => url);

test("an index gives the releases of one chart, or the nearest name", () => {
  expect(urls("db")).toEqual(["db-1.0.0.tgz"]);
  expect(urls("web")).toEqual(["web-2.0.0.tgz", "web-1.0.0.tgz"]);
  expect(() => urls("webb")).toThrow('Did you mean "web"?');
});
