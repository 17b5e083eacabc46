// From the answers of a form to the words of a command, and to the line that a shell would take.

import { extensionOf, folderOf, nameOf } from "../files/paths.ts";
import { type Field, has, READING, type Values } from "./fields.ts";
import type { Operation } from "./operation.ts";

export interface Command {
  /** The folder that it runs in; "" is the workbench's own. */
  folder: string;
  words: string[];
}

export const stemOf = (path: string) => path.replace(/\.[^./]*$/, "");

export const isOption = (field: Field) => field.key.startsWith("--");
export const namesFiles = (field: Field) => ["file", "files", "output"].includes(field.kind);

/** The field that the open file fills. */
export const subjectOf = (operation: Operation, path: string) =>
  operation.fields.findLast((field) => field.subjects?.includes(extensionOf(path)));

export const fieldsInUse = (operation: Operation, values: Values) =>
  operation.fields.filter((field) => field.when?.(values) ?? true);

/** What a field adds to the command. Blanks around a file's name are part of the name. */
export function answersOf(field: Field, values: Values): string[] {
  const isVerbatim = field.kind === "file" || field.kind === "files";
  const answers = values[field.key] ?? [];
  return answers.map((answer) => (isVerbatim ? answer : answer.trim())).filter((it) => it !== "");
}

/** Why the form cannot run yet. */
export function lackOf(operation: Operation, values: Values): string | undefined {
  const empty = fieldsInUse(operation, values).find((it) => it.isRequired && !has(it.key)(values));
  return empty ? `“${empty.label}” is needed.` : operation.lacks?.(values);
}

export const undashed = (path: string) => (path.startsWith("-") ? `./${path}` : path);

function wordsOf(field: Field, answers: string[]): string[] {
  if (field.kind === "switch") return answers.length > 0 ? [field.key] : [];
  if (field.after) return answers.length > 0 ? [field.after, ...answers] : [];
  if (!isOption(field)) {
    const isMistakable = field.kind === "lines" && answers.some((it) => it.startsWith("-"));
    return isMistakable ? ["--", ...answers] : answers;
  }
  return answers.flatMap((answer) =>
    field.kind === "word" || answer.startsWith("-")
      ? `${field.key}=${answer}`
      : [field.key, answer],
  );
}

/** The words of some fields, with `place` for the name that the command knows a file by. */
export function wordsOfFields(
  fields: readonly Field[],
  values: Values,
  place = (it: string) => it,
) {
  return fields.flatMap((field) => {
    const answers = answersOf(field, values);
    return wordsOf(field, namesFiles(field) ? answers.map((it) => undashed(place(it))) : answers);
  });
}

export function commandOf(operation: Operation, path: string, values: Values): Command {
  const fields = fieldsInUse(operation, values);
  const words = wordsOfFields(fields, values, operation.runsBeside ? nameOf : undefined);
  return {
    folder: operation.runsBeside ? folderOf(path) : "",
    words: [...operation.command, ...words],
  };
}

/** The files that the answers name: those to read, or those to write. */
export function filesOf(operation: Operation, values: Values, role: "input" | "output") {
  return fieldsInUse(operation, values)
    .filter((field) => namesFiles(field) && (field.kind === "output") === (role === "output"))
    .flatMap((field) => answersOf(field, values));
}

/** For a POSIX shell. */
export const quoted = (word: string) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** `include` has the folders of `-I` that the server adds to every run. */
export function lineOf({ folder, words }: Command, include: readonly string[] = []): string {
  const all = words.toSpliced(1, 0, ...include.flatMap((it) => ["-I", it]));
  const line = ["karri", ...all].map(quoted).join(" ");
  return folder ? `cd ${quoted(undashed(folder))} && ${line}` : line;
}

/** The options under which another command sees the same model, each as one word. */
export function readingWords(values: Values, options: readonly Field[] = READING): string[] {
  const fields = options.filter((field) => field.when?.(values) ?? true);
  return wordsOfFields(
    fields.map((field) => ({ ...field, kind: "word" })),
    values,
  );
}
