import { ANNOTATION, annotationOf, type Application } from "../model/index.ts";

/** In `operation.info`: lets a requested sync prune every object. */
export const ALLOW_EMPTY = { name: "allowEmpty", value: "true" } as const;

/** In `operation.info`: someone has confirmed the prunes that this automated sync selects. */
export const CONFIRMED = { name: "confirmed", value: "true" } as const;

/** Whether `deletion-approved` holds a time at or after `since`. */
export const isApprovedSince = (application: Application | undefined, since: string | undefined): boolean =>
  application !== undefined &&
  Date.parse(annotationOf(application, ANNOTATION.deletionApproved) ?? "") >= Date.parse(since ?? "");
