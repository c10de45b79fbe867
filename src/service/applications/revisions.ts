import { type ArtifactDetails, type ChartDetails, RequestRefused, type RevisionMetadata } from "../../api/index.ts";
import { admitSources, requireProject, signaturesOf } from "../../home/index.ts";
import { type Application, mapMembers, objectsAt, parseYaml, sourcesOf, stringAt } from "../../model/index.ts";
import type { Sources } from "../../source/index.ts";
import { lookupFor } from "../home.ts";
import { withoutCredentials } from "../redact.ts";
import { projectOf, type CallerAccess } from "../caller-access.ts";

export interface RevisionQuery {
  readonly revision: string;
  readonly sourceIndex?: number;
  /** The history entry whose source is meant. */
  readonly versionId?: number;
}

type About = Parameters<Sources["resolve"]>;
type Question<T> = (sources: Sources, ...about: About) => Promise<T>;

/** Asks about a source that the application has or had, and that its project still permits. */
export async function askSource<T>(
  access: CallerAccess,
  application: Application,
  query: RevisionQuery,
  question: Question<T>,
): Promise<T> {
  const { revision, sourceIndex = 0, versionId } = query;
  const holder =
    versionId === undefined ? application.spec : application.status?.history?.find(({ id }) => id === versionId);
  const source = sourcesOf(holder ?? {})[sourceIndex];
  if (!source)
    throw new RequestRefused("invalid", "The application has no such source. Check sourceIndex and versionId.");
  const home = await access.backend.home(projectOf(application));
  const project = requireProject(home, projectOf(application));
  admitSources(project, [source]);
  const lookup = { ...lookupFor(home, application.spec.project, Date.now()), signaturePolicy: signaturesOf(project) };
  return withoutCredentials(await access.backend.withSources((sources) => question(sources, lookup, source, revision)));
}

export async function commitOf(sources: Sources, ...about: About): Promise<RevisionMetadata> {
  const { verdict, ...commit } = await sources.commit(...about);
  if (!verdict) return commit;
  const problems = verdict.problems.map(({ cause }) => cause);
  const check = { Name: `GIT/${verdict.format.toUpperCase()}`, Problems: problems.length > 0 ? problems : null };
  return { ...commit, signatureInfo: verdict.summary, sourceIntegrityResult: { Checks: [check] } };
}

async function chartOf(sources: Sources, ...about: About): Promise<ChartDetails> {
  const chart = parseYaml(await sources.chartFile(...about), "Chart.yaml");
  const maintainers = objectsAt(chart, "maintainers").map((each) => {
    const [name = "", email] = [stringAt(each, "name"), stringAt(each, "email")];
    return email ? `${name} <${email}>`.trim() : name;
  });
  return { description: stringAt(chart, "description"), home: stringAt(chart, "home"), maintainers };
}

const ANNOTATIONS: Required<ArtifactDetails> = {
  createdAt: "created",
  authors: "authors",
  imageUrl: "url",
  docsUrl: "documentation",
  sourceUrl: "source",
  version: "version",
  description: "description",
};

async function artifactOf(sources: Sources, ...about: About): Promise<ArtifactDetails> {
  const annotations = await sources.annotations(...about);
  return mapMembers(ANNOTATIONS, (name) => stringAt(annotations, `org.opencontainers.image.${String(name)}`));
}

/** What can be asked about a revision, by the names in Argo CD's API. */
export const TOPICS = { metadata: commitOf, chartdetails: chartOf, ocimetadata: artifactOf };
