import { parseJson, stringifyJson } from "./json.ts";
import type { AppId, ErrorBody } from "./types.ts";

/** The path under which the server is reached, or nothing. Every script lies in its folder of assets. */
export const BASE = /^(.*)\/assets\/[^/]+$/.exec(new URL(import.meta.url).pathname)?.[1] ?? "";
export const ARGO = "/api/v1";
export const TERCET = "/api/tercet/v1";

class ApiError extends Error {
  /** 0 where no reply came. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ApiError && statuses.includes(error.status);

type Scalar = string | number | boolean | undefined;
export type Query = Readonly<Record<string, Scalar | readonly Scalar[]>>;

/** Leaves out what is empty, and repeats a parameter for each value of a list. */
export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value === undefined || value === "" ? [] : [[name, String(value)]])),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs).toString()}` : path;
}

export const appUrl = (api: string, { name, namespace }: AppId, below = "", query: Query = {}): string =>
  withQuery(`${api}/applications/${encodeURIComponent(name)}${below}`, { appNamespace: namespace, ...query });

/** The server's advice for what exists already is a flag, which the UI does not have. */
const inOwnWords = ({ exists, message }: Partial<ErrorBody>): string | undefined =>
  exists ? `${exists} Nothing was changed. Edit the one that exists instead.` : message;

async function refusalOf(response: Response): Promise<ApiError> {
  const text = await response.text();
  const type = response.headers.get("content-type") ?? "";
  // A proxy in between may answer with a whole page.
  const said = type.includes("json") ? inOwnWords(parseJson(text)) : !type.includes("html") && text;
  return new ApiError(response.status, said || `The server answered with status ${response.status}.`);
}

export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(BASE + url, init).catch((error: unknown) => {
    throw init?.signal?.aborted ? error : new ApiError(0, "Tercet's server cannot be reached.");
  });
  if (!response.ok) throw await refusalOf(response);
  return response;
}

export const get = async <T>(url: string, signal?: AbortSignal): Promise<T> =>
  parseJson<T>(await (await request(url, { signal })).text());

export async function send<T>(method: "POST" | "PUT" | "PATCH" | "DELETE", url: string, body?: unknown): Promise<T> {
  const headers = { "content-type": "application/json" };
  const response = await request(url, { method, headers, body: body === undefined ? undefined : stringifyJson(body) });
  return parseJson<T>(await response.text());
}

/** The results of a stream, which has one JSON object a line. An error in it is thrown. */
export async function* resultsOf<T>(response: Response): AsyncIterable<T> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) {
      const { result, error } = parseJson<{ result: T; error?: { http_code: number; message: string } }>(line);
      if (error) throw new ApiError(error.http_code, error.message);
      yield result;
    }
  }
}
