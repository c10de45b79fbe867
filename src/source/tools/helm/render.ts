import { TercetError } from "../../../model/index.ts";
import { requireEnabled } from "../../render/detect.ts";
import type { Job, LocatedSource, ToolOutput } from "../../render/job.ts";
import type { Program } from "../../render/programs.ts";
import { checkOutChart } from "./chart.ts";
import { renderWithGenerated } from "./generated.ts";
import { confineSchemas } from "./schemas.ts";
import { ChartSurvey } from "./survey.ts";
import { type HelmOptions, valueArguments } from "./values.ts";

export function findHelm(job: Job, version = ""): Promise<Program> {
  if (!["", "v3", "v4"].includes(version))
    throw new TercetError(`helm.version is "${version}". Use v3 or v4, or leave it out.`);
  const names = version === "v3" ? ["helm3", "helm"] : ["helm", "helm3"];
  return job.program(names, `Run \`tercet sandbox install ${names[0]}\`, or put helm on PATH.`);
}

/**
 * The destination's version and APIs as flags, unless the source gives its own. A chart that never asks for
 * the APIs does not get them, so that a new CRD in the cluster does not render it again.
 */
export async function capabilityArguments(
  job: Job,
  given: Pick<HelmOptions, "kubeVersion" | "apiVersions">,
  survey: ChartSurvey,
  prefix: string,
): Promise<string[]> {
  const version = given.kubeVersion || (await job.capabilities("version"))?.kubeVersion.replace(/^v|[-+].*/g, "");
  const asksCluster = !given.apiVersions?.length && survey.usesCapabilities;
  const apis = (asksCluster ? (await job.capabilities("apis"))?.apiVersions : given.apiVersions) ?? [];
  return [
    ...(version ? [`${prefix}kube-version=${version}`] : []),
    ...apis.map((api) => `${prefix}api-versions=${api}`),
  ];
}

export async function renderHelm(job: Job, located: LocatedSource): Promise<ToolOutput> {
  requireEnabled(job, "helm");
  const { source, files, directory } = located;
  const { application } = job.input.request;
  const helm = source.helm ?? {};
  const program = await findHelm(job, helm.version);
  const survey = new ChartSurvey(job.limits);
  await checkOutChart({ job, files, directory, folder: "chart", survey }, program);
  if (!helm.skipSchemaValidation) await confineSchemas(job, ["chart"]);
  const values = await valueArguments(job, located, helm);
  survey.addText(values.join(" "));
  for await (const { content } of (await job.scratch()).contents((name) => name.startsWith("values/")))
    survey.addText(content.toString());

  const namespace = helm.namespace || application.spec.destination.namespace;
  const args = [
    "template",
    "./chart",
    `--name-template=${helm.releaseName || application.metadata.name}`,
    ...(namespace ? [`--namespace=${namespace}`] : []),
    ...values,
    ...(await capabilityArguments(job, helm, survey, "--")),
    ...(helm.skipCrds ? [] : ["--include-crds"]),
    ...(helm.skipSchemaValidation ? ["--skip-schema-validation"] : []),
    ...(helm.skipTests ? ["--skip-tests"] : []),
  ];
  const form = { type: "helm", directory: source.chart ? undefined : directory } as const;
  return renderWithGenerated(job, { charts: ["chart"], varies: survey.mayVary }, async (rewrite) =>
    job.manifests(await job.run(program, args.map(rewrite), ""), form),
  );
}
