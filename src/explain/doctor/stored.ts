import type { Mask } from "../../diff/index.ts";
import { ANNOTATION, annotationOf, type Application, mayQuoteSecret, type OperationState } from "../../model/index.ts";

/** Who wrote the Application's status, to open a sentence. */
export const statusOwner = (application: Application): string =>
  annotationOf(application, ANNOTATION.state) === undefined ? "Argo CD" : "The stored status";

/** A stored message may quote values that no mask knows. */
export const storedText = (text: string, mask: Mask): string =>
  mayQuoteSecret(text)
    ? "Its message may quote a Secret, and is left out here. Read it in the Application's status."
    : mask.text(text);

export function storedOperation(state: OperationState, mask: Mask): OperationState {
  const { message, syncResult } = state;
  const resources = syncResult?.resources?.map((each) => ({
    ...each,
    message: each.kind === "Secret" ? undefined : each.message && storedText(each.message, mask),
  }));
  return {
    ...state,
    message: message && storedText(message, mask),
    syncResult: syncResult && { ...syncResult, resources },
  };
}
