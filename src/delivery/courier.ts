import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import type { Home } from "../home/index.ts";
import { hashJson } from "../model/index.ts";
import { COMMIT_STATUS, type Letter, type ServiceType, type StatusLetter } from "../notify/index.ts";
import { accessFor } from "../source/index.ts";
import { request, Undelivered } from "./http.ts";
import type { Send, Tools } from "./service.ts";
import { alertmanager } from "./services/alertmanager.ts";
import { commitStatus } from "./services/commit-status.ts";
import { github } from "./services/github.ts";
import { googleChat } from "./services/google-chat.ts";
import { grafana } from "./services/grafana.ts";
import { mattermost } from "./services/mattermost.ts";
import { pagerDutyEvent, pagerDutyIncident } from "./services/pagerduty.ts";
import { slack } from "./services/slack.ts";
import { teamsConnector, teamsWorkflow } from "./services/teams.ts";
import { telegram } from "./services/telegram.ts";
import { webhook } from "./services/webhook.ts";

const SERVICES: Readonly<Record<ServiceType, Send>> = {
  alertmanager,
  email: async (...args) => (await import("./services/email.ts")).email(...args),
  github,
  googlechat: googleChat,
  grafana,
  mattermost,
  pagerduty: pagerDutyIncident,
  pagerdutyv2: pagerDutyEvent,
  slack,
  teams: teamsConnector,
  "teams-workflows": teamsWorkflow,
  telegram,
  webhook,
};

const AT_ONCE = 8;

interface Line {
  readonly limit: LimitFunction;
  pause?: { readonly until: number; readonly cause: string };
}

export interface Errand {
  readonly home: Home;
  readonly signal: AbortSignal;
  /** Called once it is the letter's turn. It throws if the letter may no longer go. */
  readonly beforeSending?: () => void;
}

/** Each recipient of each service has a line of its own, so one that is dead or has asked for a pause holds up no other. */
export class Courier {
  readonly #lines = new LRUCache<string, Line>({ max: 10_000 });
  readonly #threads: Tools["threads"] = new LRUCache({ max: 10_000 });

  /** One attempt. It throws `Undelivered` where another may succeed. */
  async deliver(letter: Letter | StatusLetter, errand: Errand): Promise<void> {
    const line = this.#lineOf(letter);
    await line.limit(async () => {
      errand.signal.throwIfAborted();
      errand.beforeSending?.();
      const { until = 0, cause = "" } = line.pause ?? {};
      if (until > Date.now()) throw new Undelivered(cause, until - Date.now());
      try {
        const tools = this.#toolsFor(letter, errand);
        await (letter.type === COMMIT_STATUS ? commitStatus(letter, tools) : SERVICES[letter.type](letter, tools));
      } catch (error) {
        if (error instanceof Undelivered && error.pauseMs > 0)
          line.pause = { until: Date.now() + error.pauseMs, cause: error.message };
        throw error;
      }
    });
  }

  #lineOf(letter: Letter | StatusLetter): Line {
    const id =
      letter.type === COMMIT_STATUS ? letter.url : hashJson([letter.service, letter.settings.values, letter.recipient]);
    // A reply in Slack needs the answer to the message before it.
    const line = this.#lines.get(id) ?? { limit: pLimit(letter.type === "slack" ? 1 : AT_ONCE) };
    this.#lines.set(id, line);
    return line;
  }

  #toolsFor(letter: Letter | StatusLetter, { home, signal }: Errand): Tools {
    const insecure = letter.type !== COMMIT_STATUS && letter.settings.flag("insecureSkipVerify");
    const trust = { secrets: [], certificates: home.repositories.certificates };
    const accessTo: Tools["accessTo"] = (url) => ({ ...accessFor(url, "", trust), insecure });
    const connection = { accessTo, limits: home.settings.limits, signal };
    return { request: (each) => request(each, connection), accessTo, home, threads: this.#threads };
  }
}
