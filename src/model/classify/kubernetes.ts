// What the API server and the kubelet say. Their codes and reasons are too coarse to go by alone.

/** The API server's answer to a request that it has refused. */
export interface Refusal {
  readonly code: number;
  readonly message: string;
}

const REFUSALS = {
  "no-dry-run": /does not support dry run/,
  policy: /denied the request|denied request|violates PodSecurity/,
  quota: /exceeded quota/,
  /** A Service's address or port. */
  allocated: /already allocated/,
  clash: /already|conflict|duplicate|in use|unique/i,
  "no-service-account": /serviceaccount "[^"]+" not found/,
  "default-service-account": /serviceaccount "default"/,
  /** The server may still go by a CRD as it was. */
  "unknown-to-server": /strict decoding error|field not declared in schema|could not find the requested resource/,
  /** The server calls a value of the wrong type in an apply an internal error. */
  "ill-typed": /failed to create typed patch object|unable to convert unstructured object/,
  "webhook-down": /failed calling webhook/,
  "stored-versions": /storedVersions/,
  immutable:
    /immutable|may not change|may not be changed|cannot change|can not be changed|updates to .* are forbidden|may not be updated/i,
};

/** Whether a refusal, or one of its causes, gives any of these reasons. It may give several. */
export const isRefusedFor = ({ message = "" }: { message?: string }, ...reasons: (keyof typeof REFUSALS)[]): boolean =>
  reasons.some((reason) => REFUSALS[reason].test(message));

export const isPermissionDenied = ({ code, message }: Refusal): boolean =>
  code === 403 && /cannot \w+ resource|attempting to grant RBAC permissions/.test(message);

/** The `namespace/name` of the service account that lacks a permission. */
export const deniedAccountIn = (message: string): string | undefined =>
  / is forbidden: User "system:serviceaccount:([a-z\d-]+:[a-z\d.-]+)" cannot /.exec(message)?.[1]?.replace(":", "/");

/** The namespace for want of which the server refuses. */
export const missingNamespaceOf = ({ message }: Refusal): string | undefined =>
  /namespaces "([^"]+)" not found/.exec(message)?.[1];

/** The words of a refusal that may be the names of objects. */
export const namesIn = ({ message }: Refusal): Set<string> =>
  new Set(message.split(/[^\w.-]+/).map((word) => word.replace(/\.$/, "")));

/** Some kinds refuse a change to `spec` as a whole, and list the fields that may change. */
export const listsField = ({ message = "" }: { message?: string }, field: string): boolean =>
  new RegExp(`['\`.]${field.replace(/\W/g, "")}['\`[]`).test(message);

const LONGEST_QUOTE = 120;

/** The server quotes an invalid value in full, which may be a whole struct. */
export const withoutLongValue = (message: string): string =>
  message.replace(/Invalid value: (.+): (?=[^:]*$)/s, (whole, value: string) =>
    value.length > LONGEST_QUOTE ? "" : whole,
  );

/** A parse or patch error quotes the body, of which only the last words say what is wrong. */
export const replaceQuotedBody = (message: string, replacement: string): string =>
  message.replace(/"?(?:\{|map\[).*[}\]]"?/s, replacement);

/** Argo CD stores the server's errors as they are, and those may quote a patch. */
export const mayQuoteSecret = (message: string): boolean => /\bSecret\b|\b(?:stringData|data)\\*"?:/.test(message);

const POD_FAULTS = [
  ["image", /ImagePull|ErrImage|InvalidImageName/],
  ["memory", /OOMKilled/],
  ["reference", /CreateContainerConfigError|FailedMount/],
  ["scheduling", /Unschedulable|FailedScheduling/],
  ["quota", REFUSALS.quota],
  ["probe", /probe failed/],
  ["crash", /CrashLoopBackOff|exit code/],
] as const;

export type PodFault = (typeof POD_FAULTS)[number][0];

/** The first fault that any of these reasons and messages, of a pod or of its events, tells of. */
export const podFaultOf = (...said: (string | undefined)[]): PodFault | undefined =>
  POD_FAULTS.find(([, sign]) => said.some((text) => text && sign.test(text)))?.[0];
