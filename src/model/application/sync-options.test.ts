import { expect, test } from "vitest";
import { checkCompareOptions, checkSyncOptions, nearMissOf, optionValue } from "../index.ts";

test("reads only the exact spelling", () => {
  expect(optionValue(["PruneLast=true", "prune=true", "Prune=confirm"], "Prune")).toBe("confirm");
  expect(optionValue(["Prune = false"], "Prune")).toBeUndefined();
});

test.each([
  "prune=false",
  "Prune=False",
  "Prune = false",
  "Prune:false",
  "Purne=false",
  "Prune=no",
  "Prune=flase",
  "Prune",
  '"Prune=false"',
  "Prune=false ",
  "Prune-false",
  "Prune=Confirm",
  "[Prune=false]",
  "NoPrune=true",
  "Validate=false Prune=false",
  "Validate=false;Prune=false",
  "Validate=false,Prune=false",
])("%j is a near miss of Prune, and not of Delete", (item) => {
  expect(nearMissOf(["Validate=false", item], "Prune")).toBe(item);
  expect(nearMissOf([item], "Delete")).toBeUndefined();
});

test.each(["Prune=false", "Prune=confirm", "prune=true", "PruneLast=false", "prunelast=true", "Delete=False", ""])(
  "%j is no near miss of Prune",
  (item) => expect(nearMissOf([item], "Prune")).toBeUndefined(),
);

test.each([
  ["CreateNamespaces=true", "application", 'It is ignored. Did you mean "CreateNamespace=true"?'],
  ["delete=false", "resource", 'It blocks deletion until it is corrected. Did you mean "Delete=false"?'],
  ["ServerSideApply", "resource", "Write ServerSideApply=true or ServerSideApply=false."],
  ["CreateNamespace=true", "resource", "It belongs in the Application's spec.syncPolicy.syncOptions."],
  ["Force=true", "application", "It belongs in an object's argocd.argoproj.io/sync-options annotation."],
  ["IgnoreExtraneous", "resource", "It belongs in an object's argocd.argoproj.io/compare-options annotation."],
  ["constructor=1", "resource", 'here: "constructor=1" is not a sync option. It is ignored.'],
])("warns of %s at the %s level", (item, level, advice) => {
  const message = expect.stringContaining(advice);
  expect(checkSyncOptions([item, "Prune=false"], level, "here")).toEqual([{ type: "SyncOptionWarning", message }]);
});

test("checks compare options too", () => {
  expect(checkCompareOptions(["IgnoreExtraneous"], "resource", "here")).toEqual([]);
  expect(checkCompareOptions(["ignoreExtranous"], "resource", "here")[0].message).toContain('"IgnoreExtraneous"?');
});
