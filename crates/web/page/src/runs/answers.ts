// The answers that each file's forms were last run with.

import { workbench } from "../server/connection.ts";
import { tree } from "../server/files.ts";
import { recall, remember } from "../shell/memory.ts";
import { valuesFor } from "./defaults.ts";
import { first, type Values } from "./fields.ts";
import type { Operation } from "./operation.ts";

/** A model that needs these needs them in every operation. */
const OF_THE_MODEL = ["--root", "--range"];

const keyOf = (form: string, path: string) => `answers ${form} ${workbench.value?.root}/${path}`;
const kept = (form: string, path: string) => recall<Values>(keyOf(form, path));

export const allFiles = () =>
  tree.value?.entries.filter((entry) => !entry.isFolder).map((entry) => entry.path) ?? [];

export const hasAnswers = (operation: Operation, path: string) =>
  kept(operation.id, path) !== undefined;

/** The answers, with those that their model was last given. */
export function withModelAnswers(values: Values): Values {
  const own = kept("model", first(values, "model"));
  const shared = OF_THE_MODEL.filter((key) => key in values).map((key) => [key, own?.[key] ?? []]);
  return { ...values, ...Object.fromEntries(shared) };
}

export const answersFor = (operation: Operation, path: string) =>
  withModelAnswers(valuesFor(operation, path, allFiles(), kept(operation.id, path)));

export function keepAnswers(operation: Operation, path: string, values: Values): void {
  remember(keyOf(operation.id, path), values);
  const model = first(values, "model");
  const shared = Object.entries(values).filter(([key]) => OF_THE_MODEL.includes(key));
  if (model)
    remember(keyOf("model", model), { ...kept("model", model), ...Object.fromEntries(shared) });
}
