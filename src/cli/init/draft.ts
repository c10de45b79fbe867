import { basename } from "node:path";
import {
  type Application,
  ARGO_API_VERSION,
  checkApplication,
  displayUrl,
  FINALIZER,
  IN_CLUSTER,
  isNamespaceName,
  type Json,
  TercetError,
  withoutNulls,
} from "../../model/index.ts";
import { type Checkout, parseGitUrl, sameRepository } from "../../source/index.ts";
import { specWith } from "../app/spec.ts";
import type { SpecFlags } from "../flags/spec.ts";

export interface InitFlags extends SpecFlags {
  readonly file: string;
  readonly namespace: string;
  readonly force?: boolean;
  readonly yes?: boolean;
  readonly setFinalizer?: boolean;
}

/** Gives the answer to a question. `flag` would have given it too. */
export type Answerer = (question: string, suggested: string | undefined, flag: string) => Promise<string>;

/** Folders whose name says nothing of the application. */
const GENERIC = /^(?:|\.|deploy(?:ments?)?|manifests?|k8s|kubernetes|kustomize|helm|charts?|base|config)$/i;

const asLabel = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 63)
    .replace(/^-|-$/g, "");

function suggestedName(repo: string, path: string): string | undefined {
  const folder = path.split("/").findLast((name) => !GENERIC.test(name));
  return asLabel(folder ?? basename(repo.replace(/.*:/, "")).replace(/\.git$/, "")) || undefined;
}

/** The Application that the flags describe. What they leave open is asked, with the checkout's answer suggested. */
export async function draftApplication(
  given: string | undefined,
  flags: InitFlags,
  checkout: (Checkout & { remote: string }) | undefined,
  answer: Answerer,
): Promise<Application> {
  const { helmChart: chart, destServer, destName } = flags;
  if (chart && flags.path) throw new TercetError("Give --path or --helm-chart, not both.");
  const repo = flags.repo ?? (await answer("Repository URL", chart ? undefined : checkout?.remote, "--repo"));
  // Another repository has neither this one's branch nor its folders.
  const here = checkout && sameRepository(repo, checkout.remote) ? checkout : undefined;
  const [question, suggested] = chart ? ["Chart version"] : ["Branch, tag or commit", here?.branch ?? "HEAD"];
  const revision = flags.revision ?? (await answer(question, suggested, "--revision"));
  const path = chart
    ? undefined
    : (flags.path ?? (await answer("Folder in the repository", here?.path ?? ".", "--path")));
  const name = given ?? (await answer("Application name", suggestedName(repo, chart ?? path ?? ""), "a name"));
  const destNamespace =
    flags.destNamespace ?? (await answer("Deploy to the namespace", asLabel(name), "--dest-namespace"));
  const automates = flags.autoPrune || flags.selfHeal || flags.allowEmpty;
  const syncPolicy =
    flags.syncPolicy ??
    (automates || /^y/i.test(await answer("Sync every commit automatically (yes or no)", "no", "--sync-policy"))
      ? "automated"
      : "manual");
  const blank = {
    project: "default",
    source: { repoURL: repo, targetRevision: revision, path },
    destination: destServer || destName ? {} : { server: IN_CLUSTER.server },
  };
  const finalizers = flags.setFinalizer ? [FINALIZER.resources] : undefined;
  return withoutNulls({
    apiVersion: ARGO_API_VERSION,
    kind: "Application",
    metadata: { name, namespace: flags.namespace, finalizers },
    spec: specWith(blank, { ...flags, destNamespace, syncPolicy }),
  } as Json) as Application;
}

/** Throws unless the draft is valid and fit to commit. Gives its warnings. */
export function checkDraft(application: Application): string[] {
  const { problems } = checkApplication(application as Json);
  const said = (wanted: string): string[] =>
    problems.flatMap(({ severity, message }) => (severity === wanted ? message : []));
  const { source, destination } = application.spec;
  const url = source?.repoURL.trim() ?? "";
  const faults = [
    ...said("error"),
    ...[application.metadata.namespace, destination.namespace].flatMap((name = "") =>
      isNamespaceName(name)
        ? []
        : `${JSON.stringify(name)} is not a valid namespace. Use up to 63 lower-case letters, digits and "-".`,
    ),
    ...(displayUrl(url) === url
      ? []
      : ['The repository\'s URL holds credentials. Leave them out, and store them with "tercet repo add".']),
  ];
  if (faults.length > 0) throw new TercetError(["That would not be a valid Application.", ...faults].join("\n"));
  if (!source?.chart && !url.startsWith("oci://")) parseGitUrl(url);
  return said("warning");
}
