import { type AliasBudget, type Limits, overLimit } from "../../model/index.ts";
import { holdsEncryptedManifests, type NotedValues, refuseCiphertext } from "../sops/guard.ts";
import { type Form, objectsIn, piecesOf } from "./forms.ts";
import { type Part, PartWriter } from "./part.ts";

export interface ManifestsRequest {
  readonly form: Form;
  readonly limits: Limits;
  readonly ciphertext: NotedValues;
}

/** The objects, and what their aliases have added. Or else the name of a piece that SOPS has encrypted. */
export type Parsed = { readonly part: Part; readonly added: AliasBudget } | { readonly encrypted: string };

export function parseManifests(content: Buffer, request: ManifestsRequest, aliases: AliasBudget): Parsed {
  const { form, limits, ciphertext } = request;
  const [before, writer] = [{ ...aliases }, new PartWriter()];
  for (const piece of piecesOf(content, form, limits, aliases)) {
    if (holdsEncryptedManifests(piece.content, piece.name, limits)) return { encrypted: piece.name };
    for (const item of objectsIn(piece, limits, aliases)) {
      refuseCiphertext(item.object, piece.name, ciphertext);
      writer.add(item);
      if (writer.count > limits.renderObjects)
        throw overLimit("The number of rendered objects", limits, "renderObjects");
    }
  }
  const added = { nodes: before.nodes - aliases.nodes, characters: before.characters - aliases.characters };
  return { part: writer.finish(), added };
}
