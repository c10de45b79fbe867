import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { send, TERCET } from "../api/http.ts";
import type { Application, Validation } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { useSettled } from "../kit/hooks.ts";
import { Failure } from "../kit/States.tsx";
import { Badge } from "../kit/Status.tsx";
import { WorkButton } from "../kit/WorkButton.tsx";
import { appPath } from "../text/links.ts";
import { toYaml } from "../text/yaml.ts";
import { readDraft } from "./draft.ts";
import { Form } from "./Form.tsx";
import { hasErrors, problemsOf } from "./problems.ts";
import "./editor.css";

interface YamlProps {
  text: string;
  problems: Validation["problems"];
  onChange: (text: string) => void;
}

function Yaml({ text, problems, onChange }: YamlProps): ReactNode {
  const lines = text.split("\n").map((_, index) => index + 1);
  const flagged = new Set(problems.map(({ line }) => line));
  return (
    <div className="yaml">
      <pre aria-hidden="true">
        {lines.map((line) => (flagged.has(line) ? <mark key={line}>{`! ${line}`}</mark> : `${line}\n`))}
      </pre>
      <textarea
        aria-label="YAML"
        aria-describedby="problems"
        rows={lines.length + 1}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        value={text}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

function Problems({ problems }: Pick<Validation, "problems">): ReactNode {
  return (
    <>
      {!hasErrors(problems) && <Badge look={["good", "good"]}>Valid</Badge>}
      {problems.map(({ severity, line, message }) => (
        <p key={`${line} ${message}`} className="problem">
          <Badge look={severity === "error" ? ["bad", "failed"] : ["warn", "alert"]}>
            {line ? `Line ${line}` : severity}
          </Badge>
          <span className="prose">{message}</span>
        </p>
      ))}
    </>
  );
}

interface EditorProps {
  text: string;
  /** Of a new Application: the text that nobody has filled in yet. */
  blank?: string;
  /** Of a stored one: the version that is being edited. */
  base?: object;
  back: string;
  /** It cannot be saved until what `children` say is settled. They stand next to the button. */
  isHeld?: boolean;
  children?: ReactNode;
  onChange: (text: string) => void;
  /** Gives nothing where it has not saved, and `children` say why. */
  save: (draft: object) => Promise<Application | undefined>;
  onSaved: () => void;
}

const validate = (yaml: string): Promise<Validation> => send("POST", `${TERCET}/validate`, { yaml });

/** A form and its YAML, side by side. The text is the draft: the form reads it, and writes it anew. */
export function Editor({ text, blank, base, back, isHeld, children, onChange, save, onSaved }: EditorProps): ReactNode {
  const [, navigate] = useLocation();
  const [draft, yaml] = [readDraft(text), useSettled(text, 250)];
  const check = useQuery({
    queryKey: ["validate", yaml],
    queryFn: async () => problemsOf(yaml, (await validate(yaml)).problems, base),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const saving = useWork({
    // The check on the screen may still be of the text before the last keystroke.
    mutationFn: async () =>
      draft && !hasErrors(problemsOf(text, (await validate(text)).problems, base)) ? save(draft) : undefined,
    onSuccess(saved) {
      if (!saved) return;
      onSaved();
      navigate(appPath({ name: saved.metadata.name, namespace: saved.metadata.namespace ?? "" }));
    },
  });
  const problems = yaml === blank ? undefined : check.data;
  // What is typed after Save would not be saved.
  const edit = saving.isPending ? () => {} : onChange;
  const maySave = draft && problems && !hasErrors(problems) && !isHeld;
  return (
    <form
      className="editor"
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate();
      }}
    >
      <Form draft={draft} isNew={!base} problems={problems ?? []} onChange={(changed) => edit(toYaml(changed))} />
      <div className="stack">
        <Yaml text={text} problems={problems ?? []} onChange={edit} />
        <div id="problems" className="stack tight" role="status">
          {problems && <Problems problems={problems} />}
        </div>
        <Failure error={check.error} title="Could not check it." retry={check.refetch} />
        <Failure error={saving.error} title="Not saved." />
        {!saving.isPending && children}
        <div className="row">
          <WorkButton
            type="submit"
            className="primary"
            disabled={!saving.isPending && !maySave}
            busy={saving.isPending}
          >
            {base ? "Save" : "Create"}
          </WorkButton>
          <Link className="button" href={back}>
            Cancel
          </Link>
        </div>
      </div>
    </form>
  );
}
