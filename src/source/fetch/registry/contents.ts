import { objectsAt, parseYaml, stringAt, valueAt } from "../../../model/index.ts";
import { fetchIndex } from "./chart-repository.ts";
import { type HttpContext, shown } from "./http.ts";
import { OciRepository } from "./oci.ts";
import { isOci } from "./registries.ts";

export interface ChartVersions {
  readonly name: string;
  readonly versions: readonly string[];
}

/** What a chart repository's index lists. A registry has no index, and so lists nothing. */
export async function chartsIn(url: string, connection: HttpContext): Promise<ChartVersions[]> {
  if (isOci({ url, access: connection.access })) return [];
  const index = parseYaml(await fetchIndex(url, connection), `${shown(url)}/index.yaml`, connection.limits);
  return Object.keys(valueAt(index, "entries") ?? {})
    .sort()
    .map((name) => ({
      name,
      versions: objectsAt(index, "entries", name).flatMap((each) => stringAt(each, "version") ?? []),
    }));
}

export const tagsIn = (url: string, connection: HttpContext): Promise<string[]> =>
  new OciRepository(url, connection).versions();
