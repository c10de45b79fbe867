import { ANNOTATION, type Application, annotationOf } from "../../model/index.ts";

const PASSING: readonly string[] = [
  ANNOTATION.state,
  ANNOTATION.refresh,
  ANNOTATION.refreshTimestamp,
  ANNOTATION.lastApplied,
  ANNOTATION.notified,
];

/** The parts of an Application that a comparison depends on. */
export function inputsOf({ spec, metadata }: Application): unknown {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([name]) => !PASSING.includes(name));
  return [spec, Object.fromEntries(annotations)];
}

/** The parts of an Application that a render depends on. */
export const renderInputsOf = (application: Application): unknown => [
  application.spec,
  annotationOf(application, ANNOTATION.helmValuesFrom),
  annotationOf(application, ANNOTATION.helmLookup),
];

/** Names one request for a refresh, so that a second one which comes meanwhile is not taken for answered. */
export function refreshRequestOf(application: Application): string | undefined {
  const kind = annotationOf(application, ANNOTATION.refresh);
  return kind === undefined ? undefined : `${kind} ${annotationOf(application, ANNOTATION.refreshTimestamp) ?? ""}`;
}

export function withoutRefreshRequest(application: Application): Application {
  if (refreshRequestOf(application) === undefined) return application;
  const {
    [ANNOTATION.refresh]: _kind,
    [ANNOTATION.refreshTimestamp]: _time,
    ...annotations
  } = application.metadata.annotations ?? {};
  return { ...application, metadata: { ...application.metadata, annotations } };
}

/** All that calls for work when it changes. Our own status writes change none of it. */
export function triggersOf(application: Application): unknown {
  const { metadata, operation, status } = application;
  const terminating = status?.operationState?.phase === "Terminating";
  return [
    inputsOf(application),
    refreshRequestOf(application),
    metadata.finalizers,
    metadata.deletionTimestamp,
    operation,
    terminating,
    !status?.sync,
  ];
}

export const isHardRefresh = (application: Application): boolean =>
  annotationOf(application, ANNOTATION.refresh) === "hard";
