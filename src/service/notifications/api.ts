import type { ApplicationRef, NotificationTrial, NotificationTrialRequest } from "../../api/index.ts";
import { DEFAULT_LIMITS } from "../../model/index.ts";
import type { Informant } from "../../notify/index.ts";
import type { Backend } from "../backend.ts";
import type { CallerAccess } from "../caller-access.ts";
import { readNotificationData } from "./settings.ts";

export const loadInformant = async (backend: Backend): Promise<Informant> =>
  (await import("./informant.ts")).informantOf(backend);

export class NotificationsApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  /** The names that a subscription can use, Tercet's own included. */
  async names(kind: "services" | "triggers" | "templates"): Promise<{ items: { name: string }[] }> {
    const { backend } = this.#access;
    const [{ readNotificationSettings }, data] = await Promise.all([
      import("../../notify/index.ts"),
      readNotificationData(backend, backend.namespace),
    ]);
    const names = [...readNotificationSettings(...data, { limits: DEFAULT_LIMITS })[kind].keys()];
    return { items: names.sort().map((name) => ({ name })) };
  }

  /** Whoever may change an application can also make its triggers fire, so that is the right that sending takes. */
  async test(ref: ApplicationRef, request: NotificationTrialRequest): Promise<NotificationTrial> {
    const application = await this.#access.find(ref, request.send ? "update" : "get");
    return (await import("./trial.ts")).tryTrigger(this.#access.backend, application, request);
  }
}
