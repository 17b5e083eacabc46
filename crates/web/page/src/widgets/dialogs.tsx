// Modal dialogs. The browser's own element keeps the focus inside, and gives it back.

import { signal, useSignal } from "@preact/signals";
import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, type ButtonKind } from "./Button.tsx";
import { TextField } from "./fields.tsx";
import { Prose } from "./Prose.tsx";
import { messageOf } from "./toasts.tsx";
import "./overlays.css";

const open = signal<{ id: number; content: ComponentChildren }[]>([]);
let opened = 0;

type Answer<Value> = (value?: Value) => void;

/** It resolves to nothing if the user backs out. */
export function showDialog<Value>(
  label: string,
  contentOf: (answer: Answer<Value>) => ComponentChildren,
  look = "",
): Promise<Value | undefined> {
  const id = opened++;
  return new Promise((resolve) => {
    const onEnd: Answer<Value> = (value) => {
      open.value = open.value.filter((other) => other.id !== id);
      resolve(value);
    };
    const content = <Dialog label={label} look={look} contentOf={contentOf} onEnd={onEnd} />;
    open.value = [...open.value, { id, content }];
  });
}

function Dialog<Value>(props: {
  label: string;
  look: string;
  contentOf: (answer: Answer<Value>) => ComponentChildren;
  onEnd: Answer<Value>;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const answer: Answer<Value> = (value) => {
    dialog.current?.close();
    props.onEnd(value);
  };
  return (
    <dialog
      ref={dialog}
      class={`dialog ${props.look}`}
      aria-label={props.label}
      onClose={() => props.onEnd()}
      onPointerDown={(event) => event.target === dialog.current && answer()}
    >
      <div class="dialog-content">{props.contentOf(answer)}</div>
    </dialog>
  );
}

export function OpenDialogs() {
  return (
    <>
      {open.value.map(({ id, content }) => (
        <Fragment key={id}>{content}</Fragment>
      ))}
    </>
  );
}

/** Cancel has the focus, so that a stray Enter agrees to nothing. */
export function ask<const Value>(question: {
  title: string;
  body?: ComponentChildren;
  choices: { value: Value; title: string; kind?: ButtonKind }[];
}): Promise<Value | undefined> {
  return showDialog<Value>(question.title, (answer) => (
    <>
      <h2>{question.title}</h2>
      {question.body && <div class="dialog-body">{question.body}</div>}
      <footer>
        <Button autofocus onClick={() => answer()}>
          Cancel
        </Button>
        {question.choices.map(({ value, title, kind }) => (
          <Button key={title} kind={kind} onClick={() => answer(value)}>
            {title}
          </Button>
        ))}
      </footer>
    </>
  ));
}

interface TextQuestion {
  title: string;
  label: string;
  value?: string;
  hint?: string;
  /** The name of the button that accepts. */
  action: string;
  /** Acts on the text. If it fails, the dialog stays and says why. */
  use?: (text: string) => Promise<unknown>;
}

export function askText(question: TextQuestion): Promise<string | undefined> {
  return showDialog<string>(question.title, (answer) => <TextForm {...question} answer={answer} />);
}

function TextForm(props: TextQuestion & { answer: Answer<string> }) {
  const text = useSignal(props.value ?? "");
  const fault = useSignal("");
  const submit = async (event: Event) => {
    event.preventDefault();
    const given = text.value.trim();
    try {
      await props.use?.(given);
      props.answer(given);
    } catch (error) {
      fault.value = messageOf(error);
    }
  };
  return (
    <form onSubmit={submit}>
      <h2>{props.title}</h2>
      <TextField
        label={props.label}
        hint={props.hint}
        value={text.value}
        required
        onFocus={({ currentTarget }) => selectStem(currentTarget)}
        onValue={(value) => {
          text.value = value;
        }}
      />
      {fault.value && (
        <p class="notice bad" role="alert">
          <span>
            <Prose text={fault.value} />
          </span>
        </p>
      )}
      <footer>
        <Button onClick={() => props.answer()}>Cancel</Button>
        <Button kind="primary" type="submit">
          {props.action}
        </Button>
      </footer>
    </form>
  );
}

/** Of a path, what one most likely wants to change is the name without its extension. */
function selectStem(input: HTMLInputElement): void {
  const start = input.value.lastIndexOf("/") + 1;
  const dot = input.value.lastIndexOf(".");
  input.setSelectionRange(start, dot > start ? dot : input.value.length);
}
