// What the user asked for, as it is kept with a run.

import type { Run } from "../server/runs.ts";
import { type Command, commandOf } from "./command.ts";
import type { Values } from "./fields.ts";
import type { Operation } from "./operation.ts";
import { operationNamed } from "./operations.ts";

export interface Task {
  operation: Operation;
  /** The open file. */
  path: string;
  values: Values;
}

export interface Note {
  operation: string;
  path: string;
  values: Values;
  /** Files that the run may read without telling, as a script's shell does. */
  stamps: { path: string; stamp: string }[];
}

export const noteOf = (run: Run) => run.request.note as Note | undefined;

export function taskOf(run: Run): Task | undefined {
  const note = noteOf(run);
  const operation = note && operationNamed(note.operation);
  return operation && { operation, path: note.path, values: note.values };
}

export const titleOf = (run: Run) => taskOf(run)?.operation.title ?? run.request.args[0] ?? "";

export const commandOfTask = (task: Task) => commandOf(task.operation, task.path, task.values);

/** A random run that chose its own seed is repeated only by a command that names it. */
export function commandOfRun(run: Run): Command {
  const { folder = "", args } = run.request;
  const isUnseeded = args.includes("--random") && !args.includes("--seed");
  const [, seed] = (isUnseeded && /^-- seed (\d+)\n/.exec(run.output.value)) || [];
  return { folder, words: seed ? [...args, "--seed", seed] : args };
}
