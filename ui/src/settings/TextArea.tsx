import { type ComponentProps, type ReactNode, useId } from "react";

interface TextAreaProps extends Omit<ComponentProps<"textarea">, "onChange"> {
  label: string;
  hint?: string;
  onChange: (value: string) => void;
}

export function TextArea({ label, hint, onChange, ...area }: TextAreaProps): ReactNode {
  const id = useId();
  return (
    <div className="field text-area">
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        aria-describedby={hint && `${id}-hint`}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...area}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
