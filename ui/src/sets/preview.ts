import type { Application, ApplicationSet } from "../api/types.ts";
import { changesBetween, describeChange, isMap } from "../text/changes.ts";
import { documentsIn, toYaml } from "../text/yaml.ts";

export const EXAMPLE = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - stage: test
          - stage: live
  template:
    metadata:
      name: "shop-{{.stage}}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/shop.git
        path: "stages/{{.stage}}"
      destination:
        name: in-cluster
        namespace: "shop-{{.stage}}"
`;

/** What someone would write, without what the cluster has added. */
export const manifestOf = ({ apiVersion, kind, metadata: { name, namespace }, spec }: ApplicationSet): string =>
  toYaml({ apiVersion, kind, metadata: { name, namespace }, spec });

/** It throws, with the line where there is one. */
export function setIn(text: string): object {
  const [set, ...others] = documentsIn(text);
  if (!isMap(set) || set.kind !== "ApplicationSet" || others.length > 0)
    throw new Error("Give one manifest, with kind: ApplicationSet.");
  return set;
}

const FATES = ["dropped", "new", "changed", "kept"] as const;

export interface Prospect {
  readonly name: string;
  readonly fate: (typeof FATES)[number];
  readonly changes: readonly string[];
  readonly manifest?: Application;
}

interface Generated {
  /** The names of the set's Applications. */
  readonly members: readonly string[];
  /** What the stored set generates, where that is known. */
  readonly before?: readonly Application[];
  readonly after: readonly Application[];
}

/** Each Application that the set has or would have. What would go comes first. */
export function prospectsOf({ members, before = [], after }: Generated): Prospect[] {
  const earlier = new Map(before.map((each) => [each.metadata.name, each]));
  const [has, wants] = [new Set(members), new Set(after.map(({ metadata }) => metadata.name))];
  const generated = after.map((manifest): Prospect => {
    const { name } = manifest.metadata;
    if (!has.has(name)) return { name, fate: "new", changes: [], manifest };
    const changes = changesBetween(earlier.get(name) ?? manifest, manifest).map(describeChange);
    return { name, fate: changes.length > 0 ? "changed" : "kept", changes, manifest };
  });
  const dropped = members.flatMap((name): Prospect[] =>
    wants.has(name) ? [] : [{ name, fate: "dropped", changes: [] }],
  );
  return [...dropped, ...generated].sort((a, b) => FATES.indexOf(a.fate) - FATES.indexOf(b.fate));
}

export const tallyOf = (prospects: readonly Prospect[]): string =>
  FATES.map((fate) => [prospects.filter((each) => each.fate === fate).length, fate] as const)
    .flatMap(([count, fate]) => (count > 0 ? `${count} ${fate}` : []))
    .join(", ") || "It generates nothing";
