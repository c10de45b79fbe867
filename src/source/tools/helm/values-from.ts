import {
  ANNOTATION,
  applicationOptions,
  attempt,
  decodeText,
  didYouMean,
  isObject,
  own,
  parseYaml,
  stringAt,
  TercetError,
} from "../../../model/index.ts";
import type { Job } from "../../render/job.ts";

/** The values that the Application takes from Secrets and ConfigMaps in its destination's namespace, in order. */
export async function valuesFromCluster(job: Job): Promise<{ text: string; shownAs: string }[]> {
  const { application } = job.input.request;
  const found: { text: string; shownAs: string }[] = [];
  for (const { kind, name, key } of applicationOptions(application).helmValuesFrom) {
    const what = `${kind} ${application.spec.destination.namespace}/${name}`;
    const object = await job.readDestination({ apiVersion: "v1", kind, name, follow: true });
    if (!object)
      throw new TercetError(
        `${ANNOTATION.helmValuesFrom} names the ${what}, which does not exist. Create it, or correct the name.`,
      );
    const [value, shownAs] = [stringAt(object, "data", key), `${key} of the ${what}`];
    if (value === undefined) {
      const hint = didYouMean(key, Object.keys(own(object, "data") ?? {}));
      throw new TercetError(
        `The ${what} has no key ${key}.${hint} Name the key in ${ANNOTATION.helmValuesFrom}, as ${kind}/${name}:KEY.`,
      );
    }
    const text = decodeText(Buffer.from(value, kind === "Secret" ? "base64" : "utf8"), shownAs);
    if (kind === "Secret") {
      // Neither our parser nor Helm's may say what is wrong, since they would quote it.
      const values = attempt(() => parseYaml(text, shownAs, job.limits) ?? {});
      if (!isObject(values)) throw new TercetError(`${shownAs} is not a YAML map of values. Correct it.`);
      job.decrypted.add(values);
    }
    found.push({ text, shownAs });
  }
  return found;
}
