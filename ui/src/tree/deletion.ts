import type { ResourceRef } from "../api/types.ts";

const ALONG = new Map([
  ["/Namespace", "Everything in it goes too, also what belongs to other applications."],
  ["/PersistentVolume", "Its data may go too."],
  ["/PersistentVolumeClaim", "Its volume and the data may go too."],
  ["apiextensions.k8s.io/CustomResourceDefinition", "Every object of its kind goes too, in all namespaces."],
  ["argoproj.io/Application", "Its objects go too if it has the finalizer. Delete on its own page lists them first."],
  ["argoproj.io/ApplicationSet", "Its applications and their objects may go too."],
]);

/** What deleting an object takes along that the tree does not show below it. */
export const takenAlong = ({ group = "", kind }: ResourceRef): string | undefined => ALONG.get(`${group}/${kind}`);
