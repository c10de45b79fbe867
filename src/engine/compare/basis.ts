import type { Discovery } from "../../cluster/index.ts";
import { type GroupVersionKind, gvkOf, jsonEqual, keyOf } from "../../model/index.ts";
import type { Rendered, RenderedObject } from "../../source/index.ts";
import type { Context } from "../context.ts";
import { inventoryOf } from "../live/inventory.ts";
import type { Basis, Comparison } from "./comparison.ts";
import { desiredInSlices } from "./desired.ts";
import { discoveryFor } from "./kinds.ts";

function kindsOf(objects: readonly RenderedObject[]): GroupVersionKind[] {
  const samples = new Map(objects.map(({ object }) => [`${object.apiVersion}/${object.kind}`, object]));
  return [...samples.values()].map(gvkOf);
}

/** Where neither the render nor the cluster's kinds have changed since `previous`, no manifest is read. */
export async function basisOf(
  context: Context,
  rendered: Rendered,
  previous: Comparison | undefined,
): Promise<{ basis: Basis; discovery: Discovery }> {
  // The digest says nothing of where an object is written.
  if (previous?.rendered.digest === rendered.digest && jsonEqual(previous.rendered.revisions, rendered.revisions)) {
    const discovery = await discoveryFor(context, previous.basis.kinds);
    if (discovery === previous.discovery) return { basis: previous.basis, discovery };
  }
  await rendered.large?.load();
  const objects = rendered.objects();
  const kinds = kindsOf(objects);
  const discovery = await discoveryFor(context, kinds);
  const desired = await desiredInSlices(objects, context, discovery, previous?.basis.desired);
  const keys = [...desired.placed.values()].map(({ key }) => key);
  const inventory = inventoryOf([...keys, ...desired.hooks.map(({ object }) => keyOf(object))]);
  return { basis: { desired, kinds, inventory }, discovery };
}
