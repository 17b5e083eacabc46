// The table of every operation. A new one is a row in a file of `table/`.

import { extensionOf } from "../files/paths.ts";
import { subjectOf } from "./command.ts";
import type { Operation } from "./operation.ts";
import { EXPLORING } from "./table/exploring.ts";
import { TESTING } from "./table/testing.ts";
import { TRANSFORMING } from "./table/transforming.ts";
import { VERIFYING } from "./table/verifying.ts";

/** Those of one group are together. */
export const OPERATIONS: readonly Operation[] = [
  ...VERIFYING,
  ...EXPLORING,
  ...TESTING,
  ...TRANSFORMING,
];

export const operationNamed = (id: string) => OPERATIONS.find((operation) => operation.id === id);

export const operationsFor = (path: string) =>
  OPERATIONS.filter((operation) => subjectOf(operation, path));

export const isCommon = (operation: Operation, path: string) =>
  operation.commonFor?.includes(extensionOf(path)) ?? false;
