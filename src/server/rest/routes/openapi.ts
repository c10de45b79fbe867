import { packageVersion } from "../../../platform/index.ts";

export const SYNC_STATES = ["Synced", "OutOfSync", "Unknown"] as const;
export const HEALTH_STATES = ["Healthy", "Progressing", "Suspended", "Degraded", "Missing", "Unknown"] as const;

type Schema = Readonly<Record<string, unknown>>;

const [text, integer, flag, anything] = [{ type: "string" }, { type: "integer" }, { type: "boolean" }, {}];
const oneOf = (...values: readonly string[]): Schema => ({ type: "string", enum: values });
const list = (items: Schema): Schema => ({ type: "array", items });
const map = (additionalProperties: Schema): Schema => ({ type: "object", additionalProperties });
const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });

/** A name that ends in `?` is optional. */
const object = (fields: Readonly<Record<string, Schema>>): Schema => ({
  type: "object",
  properties: Object.fromEntries(Object.entries(fields).map(([name, schema]) => [name.replace("?", ""), schema])),
  required: Object.keys(fields).filter((name) => !name.endsWith("?")),
});

/** Each of these space-separated names, with one schema. */
const each = (names: string, schema: Schema): Record<string, Schema> =>
  Object.fromEntries(names.split(" ").map((name) => [name, schema]));

const KEY = each("group kind namespace name", text);
const PHASE = oneOf("Running", "Terminating", "Succeeded", "Failed", "Error");
const [SYNC, HEALTH] = [oneOf(...SYNC_STATES), oneOf(...HEALTH_STATES)];

const SCHEMAS = {
  Error: object({ error: text, code: integer, message: text }),
  Application: { type: "object", description: "Argo CD's Application." },
  ApplicationSummary: object({
    ...each(
      "name namespace project repoURL path targetRevision revision cluster destinationNamespace problem? syncedAt?",
      text,
    ),
    ...each("automated deleting", flag),
    labels: map(text),
    sync: SYNC,
    health: HEALTH,
    "phase?": PHASE,
  }),
  ApplicationPage: object({
    items: list(ref("ApplicationSummary")),
    ...each("total unfiltered", integer),
    counts: object(each("sync health project cluster", map(integer))),
  }),
  SummaryChange: object({
    result: object({ type: oneOf("ADDED", "MODIFIED", "DELETED"), application: ref("ApplicationSummary") }),
  }),
  Field: object({
    ...each("path label detail? manager? managerTime? rule?", text),
    ...each("desired? lastApplied? live? ignoreEntry?", anything),
    "words?": object(each("why who? sync", text)),
    reason: oneOf("added", "changed", "removed", "drifted", "foreign", "defaulted", "ignored", "generated"),
  }),
  ResourceBlocker: object({
    cause: oneOf(
      ..."mark owner forbidden slip handover rollout contents unasked unseen terminating confirm confirm-automated uncertain".split(
        " ",
      ),
    ),
    why: text,
  }),
  Resource: object({
    ...KEY,
    ...each("version message? unconfirmed? applyMode? origin?", text),
    status: SYNC,
    ...each("requiresPruning extraneous?", flag),
    "blocker?": ref("ResourceBlocker"),
    action: oneOf("create", "update", "prune", "keep", "none"),
    fields: list(ref("Field")),
    "manifest?": anything,
  }),
  Diff: object({
    ...each("application revision", text),
    "revisions?": list(text),
    status: SYNC,
    resources: list(ref("Resource")),
    warnings: list(object(each("type message", text))),
  }),
  Task: object({
    ...KEY,
    ...each("message? waitsFor? uncertainty?", text),
    action: oneOf("create", "update", "none", "hook", "prune", "keep"),
    state: oneOf("pending", "waiting", "written", "succeeded", "failed"),
  }),
  Plan: object({
    ...each("message startedAt? finishedAt?", text),
    ...each("attempt retryAt?", integer),
    ...each("needsConfirmation? refused?", flag),
    "phase?": PHASE,
    "revisions?": list(text),
    waves: list(object({ phase: text, wave: integer, tasks: list(ref("Task")) })),
    "leftOut?": list(object({ ...KEY, why: text })),
    attempts: list(object({ attempt: integer, ...each("startedAt? finishedAt message", text) })),
  }),
  Deletion: object({
    cascade: flag,
    resources: list(object({ ...KEY, action: oneOf("delete", "confirm", "keep"), "blocker?": ref("ResourceBlocker") })),
    hooks: list(object({ ...KEY, phase: oneOf("PreDelete", "PostDelete") })),
    warnings: list(text),
  }),
  Why: object({
    ...each("application summary", text),
    state: oneOf("well", "working", "problem"),
    steps: list(object({ ...each("kind text detail?", text), "object?": object(KEY), "field?": ref("Field") })),
    "next?": object(each("text command? snippet? action?", text)),
  }),
  Permissions: object(each("sync rollback update delete logs actions", flag)),
  Validation: object({
    valid: flag,
    problems: list(
      object({ severity: oneOf("error", "warning"), message: text, path: list(anything), "line?": integer }),
    ),
  }),
  ClusterAudit: object({
    ...each("name server problem? user? admin? role?", text),
    ...each("applications warnings", list(text)),
    ...each("excess missing", list({ type: "object" })),
    verdict: oneOf("Least", "Excessive", "Insufficient", "Unknown"),
  }),
  Finding: object({
    severity: oneOf("blocker", "unchecked", "problem", "note"),
    ...each("check message fix? command? snippet?", text),
    "details?": list(text),
  }),
  DoctorReport: object({
    verdict: oneOf("Safe", "Unsafe", "Unknown"),
    ...each("summary namespace", text),
    complete: flag,
    counts: object(each("blocker unchecked problem note", integer)),
    installation: list(ref("Finding")),
    applications: list(
      object({
        ...each("name namespace project", text),
        ...each("sync storedSync?", SYNC),
        findings: list(ref("Finding")),
      }),
    ),
  }),
  DoctorProgress: object({ result: object({ ...each("checked total", integer), "report?": ref("DoctorReport") }) }),
  LoginOptions: object({ ...each("password anonymous", flag), "singleSignOn?": text, "readOnly?": flag }),
};

const json = (schema: Schema): object => ({ "application/json": { schema } });

function operation(summary: string, result: keyof typeof SCHEMAS, parameters: Record<string, Schema> = {}): object {
  const inPath = (name: string): boolean => name === "name" || name === "id";
  return {
    summary,
    parameters: Object.entries(parameters).map(([name, schema]) => ({
      name,
      in: inPath(name) ? "path" : "query",
      required: inPath(name),
      schema,
    })),
    responses: {
      200: { description: result, content: json(ref(result)) },
      default: { description: "Refused or failed", content: json(ref("Error")) },
    },
  };
}

const ONE = each("name appNamespace project", text);
const REVISIONS = { revision: text, revisions: list(text), sourcePositions: list(integer) };
const EXAMINED = { ...each("names projects", list(text)), selector: text, dryRun: { ...flag, default: true } };

const PATHS = {
  "/applications": {
    get: operation("Search, filter and page the applications", "ApplicationPage", {
      search: text,
      ...each("project cluster", list(text)),
      sync: list(SYNC),
      health: list(HEALTH),
      sort: oneOf("problems", "name"),
      ...each("offset limit", integer),
    }),
  },
  "/stream/applications": {
    get: operation("Changes to summaries, one JSON object a line", "SummaryChange", { initial: flag }),
  },
  "/applications/{name}/diff": {
    get: operation("Each differing field and its reason", "Diff", {
      ...ONE,
      ...REVISIONS,
      ...each("explain latest words", flag),
    }),
  },
  "/applications/{name}/plan": {
    get: operation("The running or last sync, or with preview what a sync would do", "Plan", {
      ...ONE,
      ...REVISIONS,
      ...each("preview prune", flag),
      resources: list({ ...text, description: "GROUP:KIND:NAME or GROUP:KIND:NAMESPACE/NAME" }),
    }),
  },
  "/applications/{name}/deletion": {
    get: operation("What deleting it would do to each object, and the hooks that would run", "Deletion", {
      ...ONE,
      cascade: { ...flag, default: true },
    }),
  },
  "/applications/{name}/why": { get: operation("Why it is not Synced and Healthy, and the next step", "Why", ONE) },
  "/applications/{name}/permissions": { get: operation("What the caller may do with it", "Permissions", ONE) },
  "/applications/{name}/confirm": { post: operation("Approve the deletions that it waits for", "Application", ONE) },
  "/validate": {
    post: {
      ...operation("Check an Application, given as JSON or as YAML text", "Validation"),
      requestBody: { required: true, content: json({ anyOf: [object({ yaml: text }), ref("Application")] }) },
    },
  },
  "/clusters/{id}/audit": {
    get: operation("A cluster's rights against its applications' needs", "ClusterAudit", { id: text }),
  },
  "/doctor": { get: operation("What is wrong, and whether it is safe to move from Argo CD", "DoctorReport", EXAMINED) },
  "/stream/doctor": { get: operation("The same with progress, one JSON object a line", "DoctorProgress", EXAMINED) },
  "/login": { get: { ...operation("The ways to sign in", "LoginOptions"), security: [] } },
};

/** Describes Tercet's own routes. Those under /api/v1 follow Argo CD's description. */
export const openApiDocument = (root: string): object => ({
  openapi: "3.1.0",
  info: { title: "Tercet", version: packageVersion() },
  servers: [{ url: root }],
  security: [{ token: [] }],
  paths: PATHS,
  components: { schemas: SCHEMAS, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
});
