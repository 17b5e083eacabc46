// What the journeys of runs and of evidence share.

import type { Locator, Page } from "playwright-core";

export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });
export const resultOf = (page: Page) => page.getByRole("region", { name: "Result", exact: true });
export const headline = (page: Page, name: string | RegExp) =>
  resultOf(page).getByRole("heading", { name, level: 2 }).waitFor();
export const commandIn = (within: Locator) =>
  within.getByRole("figure", { name: "Command" }).innerText();

export async function openFile(page: Page, name: string): Promise<void> {
  await page.getByRole("treeitem", { name }).click();
  await page.getByRole("tabpanel", { name }).getByRole("group", { name: "Operations" }).waitFor();
}

/** Opens the form of an operation of the open file. */
export async function formOf(page: Page, title: string): Promise<Locator> {
  await operate(page, "More");
  await page.getByRole("menuitem", { name: `${title}…`, exact: true }).click();
  return page.getByRole("form", { name: title });
}

export const operate = (page: Page, title: string) =>
  button(page.getByRole("group", { name: "Operations" }), title).click();
