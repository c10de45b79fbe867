import { expect, test } from "vitest";
import { asData, deployed, subscribed } from "../../../test/support/notifications.ts";
import { readSettings } from "../../model/index.ts";
import { notificationFindings } from "./notifications.ts";

test("a service that Tercet lacks blocks a move once it has a subscriber, and other faults are notes", async () => {
  const data = asData({
    "service.opsgenie": {},
    "service.webex": {},
    "service.slack": { token: "$slack-token" },
    "trigger.own": [{ when: "true", send: ["absent"] }],
  });
  const annotations = subscribed({ "on-deployed.opsgenie": "", "on-deployed.slack": "a", "own.slack": "a" });
  const home = { settings: readSettings({ "tercet.commitStatus": "svn" }), projects: [] };
  const findings = await notificationFindings(data, home, [deployed({ metadata: { annotations } })]);
  expect(findings.map(({ severity, message }) => `${severity} ${message}`)).toEqual([
    expect.stringMatching(/^blocker .*type opsgenie.* shop /),
    expect.stringMatching(/^note .*type webex/),
    expect.stringMatching(/^note .*tercet.commitStatus/),
    expect.stringMatching(/^note .*no template "absent"/),
  ]);
});
