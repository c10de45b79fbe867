import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { cache } from "../api/cache.ts";
import { get, hasStatus } from "../api/http.ts";
import { useWork, type Work } from "../api/work.ts";

export interface Review<T> {
  readonly query: UseQueryResult<T>;
  /** The preview for the present address, once it is there. */
  readonly shown: T | undefined;
  /** The preview that was agreed to, where another has had to take its place. */
  readonly outdated: T | undefined;
  /** Whether the one in its place has been read. Until then nothing is sent. */
  readonly isRead: boolean;
  readonly setRead: (isRead: boolean) => void;
  readonly work: Work & { readonly isCancellable: boolean };
}

interface Reviewing<T> {
  /** Of the preview. Without one, the request goes out at once. */
  readonly url: string | undefined;
  /** Sends the request, with the digest of what was shown. */
  readonly act: (shown: T | undefined) => Promise<unknown>;
  readonly onDone: () => void;
}

/**
 * Shows a preview, and goes ahead only on that one. The server makes the check that counts. Another comes first, since it
 * sends nothing, and so can be cancelled however long Git takes.
 */
export function useReview<T extends { digest?: string }>({ url, act, onDone }: Reviewing<T>): Review<T> {
  const queryKey = ["review", url];
  const query = useQuery({
    queryKey,
    queryFn: ({ signal }) => get<T>(url ?? "", signal),
    enabled: url !== undefined,
    placeholderData: keepPreviousData,
    // It must not change under the reader's eyes.
    staleTime: "static",
    gcTime: 0,
  });
  const shown = query.isPlaceholderData ? undefined : query.data;
  const [change, setChange] = useState<{ url: string; outdated: T; isRead: boolean }>();
  const [isCancellable, setCancellable] = useState(true);
  const checking = useRef<AbortController>(undefined);
  useEffect(() => () => checking.current?.abort(), []);

  async function hasChanged(): Promise<boolean> {
    if (!url || !shown) return false;
    setCancellable(true);
    const { signal } = (checking.current = new AbortController());
    const latest = await get<T>(url, signal);
    signal.throwIfAborted();
    if (latest.digest === shown.digest) return false;
    cache.setQueryData(queryKey, latest);
    setChange({ url, outdated: shown, isRead: false });
    return true;
  }
  const work = useWork({
    async mutationFn() {
      if (await hasChanged()) return;
      setCancellable(false);
      try {
        await act(shown);
      } catch (error) {
        if (hasStatus(error, 409) && (await hasChanged())) return;
        throw error;
      }
      onDone();
    },
  });
  const current = change?.url === url ? change : undefined;
  return {
    query,
    shown,
    outdated: current?.outdated,
    isRead: current?.isRead ?? true,
    setRead: (isRead) => setChange(current && { ...current, isRead }),
    work: { ...work, isCancellable },
  };
}
