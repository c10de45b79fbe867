import { isObject, type Json, mapStrings, messageOf, TercetError } from "../../model/index.ts";
import { parseTemplate, type Template } from "../../template/index.ts";
import { Fields } from "../fields.ts";
import { SERVICE_TYPES } from "../service-types.ts";

/** `message`, and a part for each type of service. */
export interface MessageTemplate {
  readonly fields: Fields;
  /** Each text among them, parsed. */
  readonly parsed: ReadonlyMap<string, Template>;
  readonly isBuiltIn?: true;
}

export function readTemplate(value: Json): MessageTemplate {
  if (!isObject(value)) throw new TercetError('it must be a map, such as "message: TEXT".');
  const fields = new Fields(value);
  const parsed = new Map<string, Template>();
  for (const name of ["message", ...Object.keys(SERVICE_TYPES)]) {
    try {
      mapStrings(fields.value(name), (text) => {
        if (!parsed.has(text)) parsed.set(text, parseTemplate(text));
        return text;
      });
    } catch (error) {
      throw new TercetError(`${name}: ${messageOf(error)}`);
    }
  }
  return { fields, parsed };
}
