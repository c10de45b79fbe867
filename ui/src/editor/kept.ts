import { useCallback, useEffect, useState } from "react";
import { allowLeaving, useLeavingGuard } from "../kit/leaving.ts";

/** Unsaved drafts outlast their editor, which the sign-in replaces when a session ends. */
const drafts = new Map<string, unknown>();

interface Kept<T> {
  readonly draft: T;
  readonly setDraft: (draft: T) => void;
  /** Once it is saved. */
  readonly release: () => void;
}

/** A draft that goes only when it is saved, or when someone says that it may. */
export function useKeptDraft<T>(key: string, initial: T, isEdited: (draft: T) => boolean): Kept<T> {
  const [draft, setDraft] = useState(() => (drafts.get(key) as T | undefined) ?? initial);
  const isUnsaved = isEdited(draft);
  const release = useCallback(() => {
    drafts.delete(key);
    allowLeaving();
  }, [key]);
  useEffect(() => {
    if (isUnsaved) drafts.set(key, draft);
    else drafts.delete(key);
  }, [key, draft, isUnsaved]);
  useLeavingGuard(isUnsaved, release);
  return { draft, setDraft, release };
}
