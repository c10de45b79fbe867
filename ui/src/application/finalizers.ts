import type { Application } from "../api/types.ts";

const OWN = /^(?:resources|pre-delete|post-delete)-finalizer\.argocd\.argoproj\.io(?:\/|$)/;

/** Those that a deletion without a cascade leaves on. */
export const foreignFinalizersOf = ({ metadata }: Application): string[] =>
  (metadata.finalizers ?? []).filter((finalizer) => !OWN.test(finalizer));

/** The JSON patch that removes the finalizers that were shown, and no others. */
export const withoutFinalizers = ({ metadata: { finalizers } }: Application): string =>
  JSON.stringify([
    { op: "test", path: "/metadata/finalizers", value: finalizers },
    { op: "add", path: "/metadata/finalizers", value: [] },
  ]);
