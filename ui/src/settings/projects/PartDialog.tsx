import { type ReactNode, useState } from "react";
import { useWork } from "../../api/work.ts";
import { Dialog } from "../../kit/Dialog.tsx";
import { Check } from "../../kit/Fields.tsx";
import { Notice } from "../../kit/States.tsx";
import { Clash, type Fields } from "./edit.ts";
import { changesOf, type Input, inWords, shownAs } from "./forms.ts";
import { InputField } from "./Inputs.tsx";

interface PartDialogProps {
  title: string;
  verb?: string;
  /** A role's inputs depend on the name that is typed. */
  inputs: (typed: Fields) => readonly Input[];
  /** The part as it is stored, or what a new one starts with. */
  start: Fields;
  /** `seen` is `start`, with a colleague's values where the user has chosen to replace those. */
  save: (changes: Fields, seen: Fields) => Promise<unknown>;
  onClose: () => void;
}

export function PartDialog(props: PartDialogProps): ReactNode {
  // The page renews itself behind the dialog, which must go by what it has shown.
  const [{ title, verb = "Save", start, save }] = useState(props);
  const [typed, setTyped] = useState<Fields>({});
  const [theirs, setTheirs] = useState<Fields>();
  const [replaces, setReplaces] = useState(false);
  const inputs = props.inputs(typed);
  const work = useWork({
    mutationFn: () => save(changesOf(inputs, start, typed), { ...start, ...(replaces && theirs) }),
    onSuccess: props.onClose,
    onError(error) {
      if (!(error instanceof Clash)) return;
      setTheirs({ ...theirs, ...error.theirs });
      setReplaces(false);
    },
  });
  const note = theirs && (
    <Notice tone="warn" title="Someone else has changed this meanwhile. It now says:">
      <div className="theirs">
        {inputs.flatMap((input) =>
          input.key in theirs ? `${input.label}: ${inWords(input, theirs[input.key])}\n` : [],
        )}
      </div>
      <Check checked={replaces} onChange={setReplaces}>
        Replace that with mine
      </Check>
    </Notice>
  );
  const error = work.error instanceof Clash ? null : work.error;
  return (
    <Dialog title={title} verb={verb} work={{ ...work, error }} note={note} onClose={props.onClose}>
      {inputs.map((input) => (
        <InputField
          key={input.key}
          input={input}
          value={input.key in typed ? typed[input.key] : shownAs(input, start[input.key])}
          onChange={(value) => setTyped({ ...typed, [input.key]: value })}
        />
      ))}
    </Dialog>
  );
}
