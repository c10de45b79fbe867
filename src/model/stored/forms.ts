// The one place that writes and reads what Argo CD's schema lets us store only as text: conditions, an operation's
// message, and its results. The sentences in this folder are a stored format, so one that changes must still be read.

/** A sentence with named gaps. */
interface Form<Name extends string> {
  write(values: Readonly<Record<Name, string>>): string;
  read(text: string): Record<Name, string> | undefined;
}

/** Each gap ends where the words after it first occur. Anyone may edit a status, so no regular expression backtracks here. */
export const form = <const Name extends string = never>(parts: TemplateStringsArray, ...names: Name[]): Form<Name> => ({
  write: (values) => String.raw({ raw: parts }, ...names.map((name) => values[name])),
  read(text) {
    const [first = "", ...rest] = parts;
    const values = {} as Record<Name, string>;
    let at = first.length;
    for (const [index, name] of names.entries()) {
      const words = rest[index] ?? "";
      const end = index === names.length - 1 ? text.lastIndexOf(words) : text.indexOf(words, at);
      if (end < at) return undefined;
      values[name] = text.slice(at, end);
      at = end + words.length;
    }
    return text.startsWith(first) && at === text.length ? values : undefined;
  },
});

type Forms = Readonly<Record<string, Form<string>>>;

/** A union with a member for each form, which has a field for each of its gaps. */
export type Filled<Table extends Forms> = {
  [Kind in keyof Table]: { readonly kind: Kind } & Readonly<NonNullable<ReturnType<Table[Kind]["read"]>>>;
}[keyof Table];

export const writeForm = <Table extends Forms>(table: Table, value: NoInfer<Filled<Table>>): string =>
  (table[value.kind] as Form<string>).write(value);

/** The first form that fits. */
export function readForm<Table extends Forms>(table: Table, text: string): Filled<Table> | undefined {
  for (const [kind, each] of Object.entries(table)) {
    const values = each.read(text);
    if (values) return { ...values, kind } as Filled<Table>;
  }
  return undefined;
}
