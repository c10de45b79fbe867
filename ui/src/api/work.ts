import { type UseMutationOptions, useMutation } from "@tanstack/react-query";
import { useRef } from "react";

export interface Work<Given = void> {
  readonly isPending: boolean;
  readonly error: Error | null;
  readonly mutate: (given: Given) => void;
}

/** `useMutation`, but one at a time. `isPending` alone shows too late for two presses in one frame. */
export function useWork<Result, Given = void>(options: UseMutationOptions<Result, Error, Given>): Work<Given> {
  const { isPending, error, mutate } = useMutation(options);
  const isBusy = useRef(false);
  return {
    isPending,
    error,
    mutate(given) {
      if (isBusy.current) return;
      isBusy.current = true;
      mutate(given, { onSettled: () => (isBusy.current = false) });
    },
  };
}
