import { TercetError } from "../../model/index.ts";
import type { Fields } from "../../notify/index.ts";
import { joined, Undelivered } from "../http.ts";
import { basicAuthOf, partOf, type Send } from "../service.ts";

const texts = (fields: Fields): object =>
  Object.fromEntries(Object.keys(fields.values).map((name) => [name, fields.text(name)]));

/** The targets are replicas of one Alertmanager, so it is enough that one takes the alert. */
export const alertmanager: Send = async (letter, { request }) => {
  const [{ settings }, part] = [letter, partOf(letter)];
  if (part.at("labels").isEmpty) throw new TercetError("The template's part for alertmanager needs a label.");
  const alert = {
    labels: texts(part.at("labels")),
    annotations: texts(part.at("annotations")),
    generatorURL: part.text("generatorURL"),
    startsAt: new Date().toISOString(),
  };
  const authorization = basicAuthOf(settings);
  const outcomes = await Promise.allSettled(
    settings.texts("targets").map((target) =>
      request({
        url: joined(`${settings.text("scheme") || "http"}://${target}`, settings.text("apiPath") || "api/v2/alerts"),
        bearer: settings.text("bearerToken"),
        headers: authorization ? { authorization } : {},
        json: [alert],
        timeoutMs: 1000 * (Number(settings.text("timeout")) || 3),
      }),
    ),
  );
  const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? (outcome.reason as Error) : []));
  if (errors.length === outcomes.length)
    throw errors.find((error) => error instanceof Undelivered) ?? errors[0] ?? new TercetError("It has no targets.");
};
