// The answers that a form starts with, and the files that are likely to go with the open one.

import { extensionOf, folderOf, nameOf } from "../files/paths.ts";
import { stemOf, subjectOf } from "./command.ts";
import { type Field, SOURCES, type Values } from "./fields.ts";
import type { Operation } from "./operation.ts";

const NOT_TRACES = ["model", "second", "--purpose"];

const partsOf = (path: string) =>
  stemOf(nameOf(path))
    .toLowerCase()
    .split(/[-_. ]+/);

/** How many parts two names start with: `abp-order.mcl` and `abp.lnt` have one. */
function sharedParts(one: string, other: string): number {
  const others = partsOf(other);
  const parts = partsOf(one);
  const difference = parts.findIndex((part, index) => part !== others[index]);
  return difference < 0 ? parts.length : difference;
}

/** The files that a field may take, the likeliest first. */
export function candidatesFor(field: Field, path: string, files: readonly string[]): string[] {
  const likeness = (file: string) => {
    const isTwin = stemOf(file) === stemOf(path);
    const isSameType = extensionOf(file) === extensionOf(path);
    return [
      Number(folderOf(file) === folderOf(path)),
      Number(file !== path),
      // A `.seq` file is seldom meant as a model, and mostly meant as a trace.
      Number((extensionOf(file) === "seq") !== NOT_TRACES.includes(field.key)),
      sharedParts(file, path),
      Number(extensionOf(file) === field.likeliest),
      Number(isSameType && !isTwin && field.key !== "model"),
      Number(SOURCES.includes(extensionOf(file))),
      -partsOf(file).length,
    ];
  };
  const ranked = files
    .filter((file) => field.types?.includes(extensionOf(file)))
    .map((file) => ({ file, ranks: likeness(file) }));
  ranked.sort((a, b) => {
    const differences = b.ranks.map((rank, index) => rank - (a.ranks[index] ?? 0));
    return differences.find((difference) => difference !== 0) ?? a.file.localeCompare(b.file);
  });
  return ranked.map(({ file }) => file);
}

function initialOf(field: Field, path: string, files: readonly string[]): readonly string[] {
  if (field.initial !== undefined) return [field.initial.replace("{}", () => stemOf(path))];
  if (field.kind === "choice") return [field.choices?.[0]?.[0] ?? ""];
  if (field.kind === "file" && field.isRequired)
    return candidatesFor(field, path, files).slice(0, 1);
  if (field.kind !== "files" && !field.isCompanion) return [];
  const isCompanion = (file: string) =>
    folderOf(file) === folderOf(path) && sharedParts(file, path) === partsOf(path).length;
  const companions = candidatesFor(field, path, files).filter(isCompanion);
  return field.isCompanion ? companions.slice(0, 1) : companions;
}

/** Remembered answers win, unless they name files or choices that are gone. */
export function valuesFor(
  operation: Operation,
  path: string,
  files: readonly string[],
  remembered: Values = {},
): Values {
  const subject = subjectOf(operation, path);
  const answersOf = (field: Field) => {
    if (field === subject) return [path];
    const old = remembered[field.key];
    const isValid = (answer: string) =>
      field.kind === "file" || field.kind === "files"
        ? answer === "" || files.includes(answer)
        : (field.choices?.some(([value]) => value === answer) ?? true);
    return Array.isArray(old) && old.every(isValid) ? old : initialOf(field, path, files);
  };
  return Object.fromEntries(operation.fields.map((field) => [field.key, answersOf(field)]));
}
