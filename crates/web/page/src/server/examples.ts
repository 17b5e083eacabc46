// The examples that karri carries.

import { get, post } from "./requests.ts";

export interface Example {
  /** Its main file, such as `abp.lnt`. */
  name: string;
  description: string;
  /** That file, then those that it needs or that go with it. */
  files: string[];
}

export function listExamples(): Promise<Example[]> {
  return get("api/examples");
}

/**
 * Copies it into the folder, or into a new one there if a name is taken by another text. The answer
 * is the path of its main file.
 */
export function copyExample(name: string): Promise<string> {
  return post("api/examples/copy", { name });
}
