// The fields of a form, each with its label and maybe a line of explanation.

import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId } from "preact/hooks";
import "./controls.css";

interface Common<Value> {
  label: string;
  value: Value;
  onValue: (value: Value) => void;
  hint?: string;
}

export function Field(props: {
  label: string;
  hint?: string;
  children: (attributes: { id: string; "aria-describedby"?: string }) => ComponentChildren;
}) {
  const id = useId();
  const hintId = props.hint ? `${id}-hint` : undefined;
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.children({ id, "aria-describedby": hintId })}
      {props.hint && <small id={hintId}>{props.hint}</small>}
    </div>
  );
}

type TextProps = Common<string> & { isCode?: boolean } & InputHTMLAttributes<HTMLInputElement>;

export function TextField({ label, hint, onValue, isCode, ...rest }: TextProps) {
  return (
    <Field label={label} hint={hint}>
      {(attributes) => (
        <input
          class={isCode ? "input code" : "input"}
          spellcheck={false}
          autocomplete="off"
          onInput={(event) => onValue(event.currentTarget.value)}
          {...attributes}
          {...rest}
        />
      )}
    </Field>
  );
}

export function Select<Value extends string>(
  props: Common<Value> & { options: readonly { value: Value; title: string }[] },
) {
  const choose = (index: number) => {
    const option = props.options[index];
    if (option) props.onValue(option.value);
  };
  return (
    <Field label={props.label} hint={props.hint}>
      {(attributes) => (
        <select
          class="input"
          value={props.value}
          onChange={(event) => choose(event.currentTarget.selectedIndex)}
          {...attributes}
        >
          {props.options.map(({ value, title }) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, hint, value, onValue }: Common<boolean>) {
  return (
    <label class="checkbox" title={hint}>
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onValue(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}
