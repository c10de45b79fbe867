/**
 * A message is written as its fields, with spaces between them:
 *
 * | `path` | A string. Its number is one more than that of the field before, and the first is 1 |
 * | `7=path` | With this number |
 * | `port:int32`, `helm:Helm` | With this scalar type, or this message of the table |
 * | `images[]`, `labels{}` | A list, or a map from strings |
 * | `prune:bool?` | Being there means something, so JSON keeps it even if it is false or empty |
 * | `group!` | It is always there, on the wire and in JSON |
 * | `...ref:Ref` | In JSON, its fields stand among those of the message that holds it |
 */
export interface Field {
  readonly name: string;
  readonly number: number;
  readonly type: string;
  readonly shape: "one" | "list" | "map";
  readonly kept: "unlessEmpty" | "ifSet" | "always";
  readonly inline: boolean;
}

const FIELD = /^(?:(\d+)=)?(\.\.\.)?([A-Za-z]\w*)(?::(\w+))?(\[\]|\{\})?([?!])?$/;

export function parseFields(text: string): Field[] {
  let number = 0;
  return (text.match(/\S+/g) ?? []).map((word) => {
    const [, given, inline, name, type = "string", shape, mark] = FIELD.exec(word) ?? [];
    if (!name) throw new Error(`"${word}" is no field of a message.`);
    number = given ? Number(given) : number + 1;
    return {
      name,
      number,
      type,
      shape: shape === "[]" ? "list" : shape ? "map" : "one",
      kept: mark === "?" ? "ifSet" : mark ? "always" : "unlessEmpty",
      inline: inline !== undefined,
    };
  });
}
