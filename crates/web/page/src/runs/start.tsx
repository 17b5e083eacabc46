// Starts a task, once the files are saved and the user has agreed to what it may replace or run.

import { saveAll } from "../editor/documents.ts";
import { extensionOf, folderOf } from "../files/paths.ts";
import { openGraph } from "../graph/open.ts";
import { readFile, tree } from "../server/files.ts";
import { Refusal } from "../server/requests.ts";
import { forgetRun, type RunRequest, type ShellLines, startRun } from "../server/runs.ts";
import { openFile, pathFrom } from "../shell/source.ts";
import { openSimulator } from "../simulator/open.ts";
import { ask } from "../widgets/dialogs.tsx";
import { toastError } from "../widgets/toasts.tsx";
import { allFiles, answersFor, hasAnswers, keepAnswers } from "./answers.ts";
import { filesOf, isOption, lackOf, readingWords, subjectOf } from "./command.ts";
import { COMPANIONS, first, PROGRAMS } from "./fields.ts";
import type { Operation } from "./operation.ts";
import { showForm, shown, showRun } from "./pane.ts";
import { commandOfTask, type Note, type Task } from "./task.ts";

const VIEWS = { simulator: openSimulator, graph: openGraph };

export function openForm(operation: Operation, path: string): void {
  showForm({ operation, path, values: answersFor(operation, path) });
}

/** Runs it, unless there is something to ask. A property's file asks for its model only once. */
export function choose(operation: Operation, path: string): void {
  const task = { operation, path, values: answersFor(operation, path) };
  const isSettled = subjectOf(operation, path)?.key !== "model" && hasAnswers(operation, path);
  if (lackOf(operation, task.values) || (operation.asks && !isSettled)) showForm(task);
  else start(task);
}

export function start(task: Task, focus = true): void {
  perform(task, focus).catch(toastError);
}

async function perform(task: Task, focus: boolean): Promise<void> {
  const { operation, path, values } = task;
  if (!(await saveAll()) || !(await mayReplace(task))) return;
  keepAnswers(operation, path, values);
  if (operation.view) {
    shown.value = { run: shown.value.run };
    const options = readingWords(values, operation.fields.filter(isOption));
    return VIEWS[operation.view](first(values, "model"), options);
  }
  const { folder, words } = commandOfTask(task);
  const note: Note = { operation: operation.id, path, values, stamps: [] };
  const request = { args: words, folder, note };
  let { run, result } = await runToEnd(request, focus);
  while (result.shell) {
    await forgetRun(run.id);
    if (!(await mayRunShell(result.shell, operation))) return;
    const { agreement } = result.shell;
    const stamps = stampsBeside(path);
    ({ run, result } = await runToEnd({ ...request, agreement, note: { ...note, stamps } }, focus));
  }
  const [written] = result.written;
  if (operation.showsOutput && result.status === 0 && written) openFile(written, { focus });
}

async function runToEnd(request: RunRequest, focus: boolean) {
  const run = await startRun(request);
  showRun(run.id, focus);
  return { run, result: await run.ended };
}

/** What a script's shell may read. Graphs and logs are left out, as scripts write those. */
function stampsBeside(script: string): Note["stamps"] {
  const inputs = [...PROGRAMS, ...COMPANIONS, "lib", "t"];
  return (tree.value?.entries ?? [])
    .filter(({ path }) => folderOf(path) === folderOf(script) && inputs.includes(extensionOf(path)))
    .map(({ path, stamp }) => ({ path, stamp }));
}

/** The list of files leaves out hidden ones, and may be a moment late. */
async function exists(path: string): Promise<boolean> {
  if (allFiles().includes(path)) return true;
  const isThere = (error: unknown) =>
    error instanceof Refusal && ["binary", "too-large"].includes(error.cause);
  return readFile(path).then(() => true, isThere);
}

async function mayReplace({ operation, values }: Task): Promise<boolean> {
  const replaced: string[] = [];
  for (const output of filesOf(operation, values, "output").map((it) => pathFrom("", it))) {
    if (await exists(output)) replaced.push(output);
    // With several formulas, the evidence of each has its number in the name.
    const isNumbered = (file: string) => file.replace(/\.\d+(\.[^./]*)$/, "$1") === output;
    if (operation.id === "verify") {
      replaced.push(...allFiles().filter((file) => file !== output && isNumbered(file)));
    }
  }
  if (replaced.length === 0) return true;
  const answer = await ask({
    title: `Replace ${replaced.join(", ")}?`,
    body: <p>This run writes over what is there now.</p>,
    choices: [{ value: "replace", title: "Replace", kind: "danger" }],
  });
  return answer === "replace";
}

async function mayRunShell({ file, lines }: ShellLines, { id }: Operation): Promise<boolean> {
  const [title, subject, yes] =
    id === "test"
      ? [`Run this program for ${file}?`, "It runs", "Run it"]
      : [`Run the shell lines of ${file}?`, "They run", "Run them"];
  const answer = await ask({
    title,
    body: (
      <>
        <p>
          {subject} as you, and can read, change or delete any of your files. Nothing has run yet.
        </p>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must scroll it */}
        <section class="runs-shell code" aria-label="Shell lines" tabIndex={0}>
          {lines.map(({ line, text }) => (
            <div key={line}>
              <span class="muted">{line}</span>
              <span>{text}</span>
            </div>
          ))}
        </section>
      </>
    ),
    choices: [{ value: "run", title: yes, kind: "danger" }],
  });
  return answer === "run";
}
