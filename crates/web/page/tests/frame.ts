// How a journey finds its way in the frame and the editor.

import type { Locator, Page } from "playwright-core";

export function editorOf(page: Page, name: string): Locator {
  return page.getByRole("textbox", { name: `Text of ${name}`, exact: true });
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function tab(page: Page, name: string): Locator {
  return page.getByRole("tab", { name, exact: true });
}

export function treeItem(page: Page, name: string): Locator {
  return page.getByRole("tree", { name: "Files" }).getByRole("treeitem", { name, exact: true });
}

export function focusOn(locator: Locator): Promise<void> {
  return locator.and(locator.page().locator(":focus")).waitFor();
}

/** From the tree. The answer is its editor, which has the keyboard. */
export async function open(page: Page, name: string): Promise<Locator> {
  await treeItem(page, name).click();
  await focusOn(editorOf(page, name));
  return editorOf(page, name);
}

/** Of the file that shows. */
export function operate(page: Page, title: string): Promise<void> {
  return button(page.getByRole("group", { name: "Operations" }), title).click();
}

/** Picks the best match in the palette. */
export async function command(page: Page, words: string): Promise<void> {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Find a file or a command" }).fill(words);
  await page.keyboard.press("Enter");
}

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

/** Of the editor that has the keyboard. Both count from 1. */
export async function moveCursor(page: Page, line: number, column: number): Promise<void> {
  await press(page, "Alt+l");
  await page.getByRole("textbox", { name: "Go to line" }).fill(`${line}:${column - 1}`);
  await press(page, "Enter");
  await page.getByText(`${line}:${column}`, { exact: true }).filter({ visible: true }).waitFor();
}

export async function save(page: Page, name: string): Promise<void> {
  await tab(page, `${name} (unsaved)`).waitFor();
  await press(page, "ControlOrMeta+s");
  await tab(page, name).waitFor();
}
