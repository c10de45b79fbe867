import { type ArtifactDetails, type ChartDetails, RequestRefused, type RevisionMetadata } from "../../api/index.ts";
import { admitSources, requireProject } from "../../home/index.ts";
import { type Application, objectsAt, parseYaml, sourcesOf, stringAt } from "../../model/index.ts";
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

type Question<T> = (sources: Sources, ...about: Parameters<Sources["resolve"]>) => Promise<T>;

/** Asks about a source that the application has or had, and that its project still permits. */
async function ask<T>(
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
  admitSources(requireProject(home, projectOf(application)), [source]);
  const lookup = lookupFor(home, application.spec.project, Date.now());
  return withoutCredentials(await access.backend.withSources((sources) => question(sources, lookup, source, revision)));
}

export const revisionMetadata = (
  access: CallerAccess,
  application: Application,
  query: RevisionQuery,
): Promise<RevisionMetadata> => ask(access, application, query, (sources, ...about) => sources.commit(...about));

export const chartDetails = (
  access: CallerAccess,
  application: Application,
  query: RevisionQuery,
): Promise<ChartDetails> =>
  ask(access, application, query, async (sources, ...about) => {
    const chart = parseYaml(await sources.chartFile(...about), "Chart.yaml");
    const maintainers = objectsAt(chart, "maintainers").map((each) => {
      const [name = "", email] = [stringAt(each, "name"), stringAt(each, "email")];
      return email ? `${name} <${email}>`.trim() : name;
    });
    return { description: stringAt(chart, "description"), home: stringAt(chart, "home"), maintainers };
  });

const ANNOTATIONS: Required<ArtifactDetails> = {
  createdAt: "created",
  authors: "authors",
  imageUrl: "url",
  docsUrl: "documentation",
  sourceUrl: "source",
  version: "version",
  description: "description",
};

export const artifactDetails = (
  access: CallerAccess,
  application: Application,
  query: RevisionQuery,
): Promise<ArtifactDetails> =>
  ask(access, application, query, async (sources, ...about) => {
    const annotations = await sources.annotations(...about);
    return Object.fromEntries(
      Object.entries(ANNOTATIONS).map(([field, name]) => [
        field,
        stringAt(annotations, `org.opencontainers.image.${name}`),
      ]),
    );
  });
