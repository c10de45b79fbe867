// Decides who is told what about an Application: Argo CD's notification settings, subscriptions, triggers, the record
// of what was sent, and the messages. It does no I/O. Load it with `await import`, since most installations have none.
export { COMMIT_STATUS, commitStatusHosts } from "./commit-statuses.ts";
export { changesAfterSending, decideNotifications, isBehindSync, upkeepOf, verdictsOn } from "./decide.ts";
export { Fields } from "./fields.ts";
export { compose, type Letter, type StatusLetter } from "./messages/compose.ts";
export { type RecordChanges, recordOf, type SentRecord, withRecord } from "./record.ts";
export { fullNameOf } from "./repository-url.ts";
export type { ServiceType } from "./service-types.ts";
export { entryIn, type NotificationSettings, readNotificationSettings } from "./settings.ts";
export { subscriptionsOf } from "./subscriptions.ts";
export { type Informant, type Occasion, occasionOf, type Verdict } from "./verdict.ts";
