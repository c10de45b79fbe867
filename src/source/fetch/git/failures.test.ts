import { expect, test } from "vitest";
import { parseGitUrl } from "../access/index.ts";
import { explainFailure } from "./failures.ts";

const URL = "git://127.0.0.1/shop";
const BROKE_OFF = "the server broke off the exchange. Check its log.";

test.for([
  ["fatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\n", BROKE_OFF],
  ["fatal: expected flush after ref listing\n", `${BROKE_OFF} (git: expected flush after ref listing)`],
  ["fatal: bad object\n", "git failed. (git: bad object)"],
  ["", "git failed."],
])("%j is explained as %j", ([stderr, explanation]) => {
  const failure = explainFailure(URL, parseGitUrl(URL), { secretNames: [] }, stderr);
  expect(failure).toMatchObject({ message: `${URL}: ${explanation}`, reason: undefined });
});
