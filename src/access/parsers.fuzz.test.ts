import fc from "fast-check";
import { describe, expect } from "vitest";
import { holds, soup, withstands } from "../../test/support/fuzz.ts";
import { readRules } from "./policy/rules.ts";
import { stateOf } from "./project/schedule.ts";
import { permitsRepository } from "./project/sources.ts";

describe("the policy", () => {
  const TOKENS = ["p, ", "g, ", "a, a, a, ", "allow", "deny", ...'a,"# \n*({'.split("")];
  for (const mode of ["glob", "regex"] as const) {
    withstands(`a ${mode} policy`, (text) => readRules([["policy.csv", text]], mode), TOKENS, [["p", " ", "a"]]);
  }
  const field = soup('a," #'.split(""), 5).filter((text) => text && !/[\r\n]/.test(text));
  holds(
    "a quoted field keeps all its characters",
    fc.property(field, field, (member, role) => {
      const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
      const { roles } = readRules([["policy.csv", `g, ${quoted(member)} ,${quoted(role)}`]], "glob");
      expect([...roles]).toEqual([[member, [role]]]);
    }),
  );
});

describe("a project's repositories", () => {
  const TOKENS = ["https://host/", "team", "other", "..", "%2e", "%2F", ..."/.@:?#\\\t\n".split("")];
  const permits = (url) => permitsRepository({ spec: { sourceRepos: ["https://host/team/**"] } }, url);
  withstands("repositories", permits, TOKENS);
  holds(
    "a URL that is permitted leads where the pattern says",
    fc.property(soup(TOKENS, 6), (rest) => {
      const url = `https://host/team/${rest}`;
      if (permits(url)) expect(new URL(url).href).toMatch(/^https:\/\/host\/team\//);
    }),
    2000,
  );
});

describe("sync windows", () => {
  const now = Date.UTC(2026, 2, 29, 0, 30);
  const phase = (schedule, at = now, duration = "1h") => stateOf({ kind: "deny", schedule, duration }, at);
  withstands("schedules", phase, [..."*?,/-01 ".split(""), "31", "feb", "* * * * ", "0 0 "]);
  const field = (most) =>
    fc.oneof(
      fc.constant(["*", () => true]),
      fc.nat(most).map((value) => [`${value}`, (at) => at === value]),
      fc.integer({ min: 2, max: most }).map((step) => [`*/${step}`, (at) => at % step === 0]),
      fc.nat(most - 2).map((low) => [`${low}-${low + 2}`, (at) => low <= at && at <= low + 2]),
    );
  holds(
    "a window is active exactly when a minute of its last duration matched",
    fc.property(
      field(59),
      field(23),
      field(6),
      fc.nat(7 * 86_400),
      fc.integer({ min: 1, max: 300 }),
      (minute, hour, day, offset, minutes) => {
        const at = now + offset * 1000;
        const starts = Array.from({ length: minutes }, (_, back) => new Date(at - back * 60_000));
        const active = starts.some(
          (start) => minute[1](start.getUTCMinutes()) && hour[1](start.getUTCHours()) && day[1](start.getUTCDay()),
        );
        const found = phase([minute[0], hour[0], "*", "*", day[0]].map(String).join(" "), at, `${minutes}m`);
        expect([found.active, found.until > at]).toEqual([active, true]);
      },
    ),
    40,
  );
});
