import type { Finding } from "../../api/index.ts";
import { type Application, type KubeObject, objectsAt, type Settings, stringAt } from "../../model/index.ts";
import { isArgoController } from "../../setup/index.ts";
import { counted } from "../../views/index.ts";

/** What lies in the home namespace, besides the settings. */
export interface Installation {
  readonly applications: readonly Application[];
  /** Absent where they may not be listed. */
  readonly workloads?: readonly KubeObject[];
  readonly settings: Settings;
}

const annotated = (applications: readonly Application[], prefix: string): Application[] =>
  applications.filter(({ metadata }) => Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith(prefix)));

const note = (message: string, fix: string): Finding[] => [{ severity: "note", check: "argo-cd", message, fix }];

function imageUpdater({ applications }: Installation): Finding[] {
  const { length } = annotated(applications, "argocd-image-updater.argoproj.io/");
  if (length === 0) return [];
  return note(
    `Argo CD Image Updater is set up for ${counted(length, "application")}. It has not been tried with Tercet.`,
    "Try it first. If it calls Argo CD's API and not the Kubernetes API, give it the address of Tercet's server.",
  );
}

const UNKNOWN_VERSION: Finding = {
  severity: "unchecked",
  check: "access",
  message: "These credentials may not list Argo CD's workloads, so its version and its way of tracking are not known.",
  fix: "Run it again with credentials that may list StatefulSets and Deployments, or set application.resourceTrackingMethod in argocd-cm.",
};

/** Before version 3, Argo CD tracked by label unless told otherwise. Tercet's default is the annotation. */
function oldTracking({ workloads, settings }: Installation): Finding[] {
  if (settings.data["application.resourceTrackingMethod"]?.trim()) return [];
  if (!workloads) return [UNKNOWN_VERSION];
  const images = workloads
    .filter(isArgoController)
    .flatMap((each) => objectsAt(each, "spec", "template", "spec", "containers"))
    .map((container) => stringAt(container, "image") ?? "");
  const isOld = images.some((image) => /argo-?cd[^/]*:v?[12]\.\d/.test(image));
  if (!isOld) return [];
  return [
    {
      severity: "blocker",
      check: "setting",
      message:
        "This Argo CD is older than version 3 and tracks objects by label. Tercet would track by annotation, and miss what is left to prune.",
      fix: "Say so in argocd-cm, which changes nothing for Argo CD.",
      snippet: "application.resourceTrackingMethod: label\n",
    },
  ];
}

/** The parts of Argo CD that are in use besides its application controller, and what its version implies. */
export const argoFindings = (installation: Installation): Finding[] =>
  [oldTracking, imageUpdater].flatMap((check) => check(installation));
