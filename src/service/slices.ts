import { timeSlices } from "../platform/index.ts";

/** `map` for a list that may hold every application. It gives way to other work. */
export async function mapInSlices<Item, T>(items: Iterable<Item>, convert: (item: Item) => T): Promise<T[]> {
  const [converted, pause] = [[] as T[], timeSlices()];
  for (const item of items) {
    converted.push(convert(item));
    await pause();
  }
  return converted;
}

export async function filterInSlices<Item>(items: readonly Item[], keeps: (item: Item) => boolean): Promise<Item[]> {
  const kept = await mapInSlices(items, keeps);
  return items.filter((_, index) => kept[index]);
}
