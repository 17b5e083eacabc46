// The options of a task, with the command that they make.

import { useEffect, useRef, useState } from "preact/hooks";
import { spelled } from "../shell/commands.ts";
import { Button } from "../widgets/Button.tsx";
import { withModelAnswers } from "./answers.ts";
import { CommandLine } from "./Copyable.tsx";
import { answersOf, fieldsInUse, lackOf, subjectOf } from "./command.ts";
import type { Field } from "./fields.ts";
import { shown } from "./pane.ts";
import { Question } from "./Question.tsx";
import { start } from "./start.tsx";
import { commandOfTask, type Task } from "./task.ts";
import "./form.css";

export function Form({ task }: { task: Task }) {
  const { operation, path, values } = task;
  const subject = subjectOf(operation, path);
  const fields = fieldsInUse(operation, values).filter((field) => field !== subject);
  const more = fields.filter((field) => field.isFolded);
  const changed = more.filter((field) => answersOf(field, values).length > 0).length;
  const [startsOpen] = useState(changed > 0 || shown.value.isUnfolded);
  const lack = lackOf(operation, values);

  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector<HTMLElement>("[data-autofocus]")?.focus(), []);

  const question = (field: Field) => {
    const onAnswers = (answers: readonly string[]) => {
      const next = { ...values, [field.key]: answers };
      const form = { ...task, values: field.key === "model" ? withModelAnswers(next) : next };
      shown.value = { ...shown.value, form };
    };
    const answers = values[field.key] ?? [];
    return (
      <Question key={field.key} field={field} path={path} answers={answers} onAnswers={onAnswers} />
    );
  };
  const close = () => {
    shown.value = { run: shown.value.run };
  };
  const submit = (event: Event) => {
    event.preventDefault();
    if (!lack) start(task);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
    else return;
    event.stopPropagation();
  };

  return (
    <form
      ref={form}
      class="runs-form"
      aria-label={operation.title}
      onSubmit={submit}
      onKeyDown={onKeyDown}
    >
      <div class="runs-questions">
        <header tabIndex={-1} data-autofocus>
          <h2>
            {operation.title} <span class="muted">{path}</span>
          </h2>
          <p class="muted">{operation.explanation}</p>
        </header>
        {fields.filter((field) => !field.isFolded).map(question)}
        {more.length > 0 && (
          <details open={startsOpen || undefined}>
            <summary>
              More options {changed > 0 && <span class="badge">{changed} set</span>}
            </summary>
            <div class="runs-more">{more.map(question)}</div>
          </details>
        )}
      </div>
      <footer>
        {operation.view !== "graph" && <CommandLine command={commandOfTask(task)} />}
        <div class="runs-actions">
          <Button kind="primary" icon="run" type="submit" disabled={lack !== undefined}>
            {operation.view ? "Open" : "Run"}
          </Button>
          <span class="spacer muted" role="status">
            {lack ?? <kbd>{spelled("Mod-Enter")}</kbd>}
          </span>
          <Button onClick={close}>Close</Button>
        </div>
      </footer>
    </form>
  );
}
