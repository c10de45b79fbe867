import { expect, test } from "vitest";
import { exclusionOf } from "./exclusions.ts";
import { readSettings } from "./settings.ts";

const why = (data, group, kind, server = "https://prod") => exclusionOf(readSettings(data), { group, kind }, server);

test("events and leases are always excluded", () => {
  expect(why({}, "", "Event")).toContain("always");
  expect(why({}, "coordination.k8s.io", "Lease")).toContain("always");
  expect(why({}, "example.com", "Event")).toBeUndefined();
});

test("inclusions limit only their own clusters, and an exclusion wins", () => {
  const data = {
    "resource.inclusions": "[{apiGroups: [apps], clusters: ['https://prod*']}]",
    "resource.exclusions": "[{kinds: [DaemonSet]}]",
  };
  expect(why(data, "apps", "Deployment")).toBeUndefined();
  expect(why(data, "apps", "DaemonSet")).toContain("resource.exclusions");
  expect(why(data, "", "Service")).toContain("resource.inclusions");
  expect(why(data, "", "Service", "https://test")).toBeUndefined();
});

test.each(["kinds: [Secret]", "[{kinds: Secret}]", "[Secret]"])("the filter %s is an error", (filters) => {
  expect(() => why({ "resource.exclusions": filters }, "", "Secret")).toThrow(/resource.exclusions must be a list/);
});
