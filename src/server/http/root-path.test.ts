import { expect, test } from "vitest";
import { pathFrom } from "./root-path.ts";

test.each([
  ["", ""],
  ["/", ""],
  ["argo", "/argo"],
  [" /tools/argo-cd/\n", "/tools/argo-cd"],
  ["//other.test/../a", "/other.test/a"],
  ['/"><b>;\\$&', "/%22%3E%3Cb%3E%3B%5C%24%26"],
])("the path %j is %j", (given, path) => expect(pathFrom(given)).toBe(path));
