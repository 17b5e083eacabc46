// What the journeys of runs and of evidence share.

import type { Locator, Page } from "playwright-core";
import { operate } from "./frame.ts";

export const resultOf = (page: Page) => page.getByRole("region", { name: "Result", exact: true });
export const headline = (page: Page, name: string | RegExp) =>
  resultOf(page).getByRole("heading", { name, level: 2 }).waitFor();
export const commandIn = (within: Locator) =>
  within.getByRole("figure", { name: "Command" }).innerText();

/** Opens the form of an operation of the open file. */
export async function formOf(page: Page, title: string): Promise<Locator> {
  await operate(page, "More");
  await page.getByRole("menuitem", { name: `${title}…`, exact: true }).click();
  return page.getByRole("form", { name: title });
}
