import { type ReactNode, useRef } from "react";
import { Check, Field, Switch } from "../../kit/Fields.tsx";
import { Icon } from "../../kit/Icon.tsx";
import { TextArea } from "../TextArea.tsx";
import type { Input, Row } from "./forms.ts";

interface InputProps<Of = Input> {
  input: Of;
  value: unknown;
  onChange: (value: unknown) => void;
}

function Rows({ input: { label, columns, absent }, value, onChange }: InputProps<Input & { type: "rows" }>): ReactNode {
  const rows = (value ?? []) as readonly Row[];
  const [adder, added] = [useRef<HTMLButtonElement>(null), useRef(-1)];
  const isAbsent = Boolean(absent) && value === undefined;
  return (
    <fieldset className="rows">
      <legend>{label}</legend>
      {absent && (
        <Check checked={isAbsent} onChange={(on) => onChange(on ? undefined : [])}>
          {absent}
        </Check>
      )}
      {rows.map((row, index) => (
        <div key={index} className="row">
          {Object.entries(columns).map(([key, name], column) => (
            <input
              key={key}
              aria-label={`${name} ${index + 1}`}
              placeholder={name}
              autoFocus={column === 0 && index === added.current}
              autoCapitalize="off"
              spellCheck={false}
              value={row[key] ?? ""}
              onChange={(event) => onChange(rows.with(index, { ...row, [key]: event.target.value }))}
            />
          ))}
          <button
            type="button"
            className="plain"
            aria-label={`Remove row ${index + 1}`}
            onClick={() => {
              onChange(rows.toSpliced(index, 1));
              adder.current?.focus();
            }}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
      {!isAbsent && (
        <button
          ref={adder}
          type="button"
          className="small more"
          onClick={() => {
            added.current = rows.length;
            onChange([...rows, {}]);
          }}
        >
          <Icon name="plus" />
          Add
        </button>
      )}
    </fieldset>
  );
}

export function InputField({ input, value, onChange }: InputProps): ReactNode {
  const { label, hint } = input;
  const text = typeof value === "string" ? value : "";
  if (input.type === "rows") return <Rows input={input} value={value} onChange={onChange} />;
  if (input.type === "choice") return <Switch label={label} choices={input.choices} value={text} onChange={onChange} />;
  if (input.type === "lines") {
    const rows = Math.min(Math.max(text.split("\n").length, 2), 12);
    return <TextArea label={label} hint={hint} rows={rows} value={text} onChange={onChange} />;
  }
  if (input.type === "flag")
    return (
      <Check checked={value === true} hint={hint} onChange={onChange}>
        {label}
      </Check>
    );
  const { required, pattern, suggestions } = input;
  return (
    <div className="field">
      <Field {...{ label, required, pattern, suggestions }} title={hint} value={text} onChange={onChange} />
      {hint && <small>{hint}</small>}
    </div>
  );
}
