// The functions whose second argument is evaluated for each item.
import { spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { formatValue } from "../values/format.ts";
import { dictOf, type Value } from "../values/values.ts";
import { add, asBoolean, order } from "./operators.ts";

type Body = (item: Value, index: number, accumulated?: Value) => Value;
type Test = (item: Value, index: number) => boolean;
type Predicate = (items: Value[], body: Body, third: Value) => Value;

const testing =
  (answer: (items: Value[], test: Test) => Value): Predicate =>
  (items, body) =>
    answer(items, (item, index) => asBoolean(body(item, index)));

const indexOrNil = (index: number): Value => (index < 0 ? null : BigInt(index));

export const sortBy: Predicate = (items, body, direction = "asc") => {
  if (direction !== "asc" && direction !== "desc") fail('the order must be "asc" or "desc".');
  const keyed = items.map((item, index) => ({ item, key: body(item, index) }));
  keyed.sort((a, b) => {
    spend();
    return direction === "asc" ? order(a.key, b.key) : order(b.key, a.key);
  });
  return keyed.map(({ item }) => item);
};

export const PREDICATES: Readonly<Record<string, Predicate>> = {
  all: testing((items, test) => items.every(test)),
  any: testing((items, test) => items.some(test)),
  none: testing((items, test) => !items.some(test)),
  one: testing((items, test) => items.filter(test).length === 1),
  count: testing((items, test) => BigInt(items.filter(test).length)),
  filter: testing((items, test) => items.filter(test)),
  find: testing((items, test) => items.find(test)),
  findLast: testing((items, test) => items.findLast(test)),
  findIndex: testing((items, test) => indexOrNil(items.findIndex(test))),
  findLastIndex: testing((items, test) => indexOrNil(items.findLastIndex(test))),
  map: (items, body) => items.map((item, index) => body(item, index)),
  sum: (items, body) => items.reduce<Value>((total, item, index) => add(total, body(item, index)), 0n),
  sortBy,
  groupBy(items, body) {
    const groups = new Map<string, Value[]>();
    for (const [index, item] of items.entries()) {
      const key = formatValue(body(item, index));
      const group = groups.get(key) ?? [];
      group.push(item);
      groups.set(key, group);
    }
    return dictOf([...groups]);
  },
  reduce(items, body, initial) {
    const step = (accumulated: Value, item: Value, index: number): Value => body(item, index, accumulated);
    if (initial !== undefined) return items.reduce(step, initial);
    return items.length > 0 ? items.reduce(step) : fail("an empty list needs a first value.");
  },
};
