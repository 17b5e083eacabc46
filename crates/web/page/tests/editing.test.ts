// Writing a model, with the language server's help.

import assert from "node:assert/strict";
import type { WebSocketRoute } from "playwright-core";
import { button, command, editorOf, focusOn, moveCursor, open, press, save, tab } from "./frame.ts";
import { type Journey, journey } from "./harness.ts";

const COLOURS = `module colours is
-- Not <img src=x onerror="alert(1)"> but **text**.
type Colour is red, green end type
end module
`;
const LAMP = `module lamp (colours) is
channel Light is (Colour) end channel
process MAIN [SHOW: Light] is SHOW (red) end process
end module
`;
const SPECIFICATION =
  "specification S [Knock] : noexit library BOOLEAN endlib behaviour \nendspec\n";
const TYPED = `module typed is

process MAIN [A: none] is
   loop
      alt
         A
      []
         i
      end alt
   end loop
end process

end module
`;

journey("an example is opened, broken and fixed", {}, async ({ page, read, screenshot }) => {
  await page.getByRole("button", { name: /^bank\.lnt Two clerks/ }).click();
  const editor = editorOf(page, "bank.lnt");
  await editor.locator(".token-event").getByText("ORDER").first().waitFor();
  const original = read("bank.lnt");

  await focusOn(editor);
  await moveCursor(page, 28, 20);
  await page.keyboard.type("an");
  const problem = page.getByRole("listbox", { name: "Problems" }).getByRole("option");
  await problem.filter({ hasText: /another.*bank\.lnt:28:20/ }).waitFor();
  await screenshot("broken-model");
  await save(page, "bank.lnt");
  assert.equal(read("bank.lnt"), original.replace(":= other", ":= another"));

  await press(page, "ControlOrMeta+Home");
  await problem.first().click();
  await focusOn(editor);
  await press(page, "Delete", "Delete");
  await button(page, "No problems").waitFor();
  await save(page, "bank.lnt");
  assert.equal(read("bank.lnt"), original);
});

async function followAndRename({ page, read }: Journey): Promise<void> {
  const editor = await open(page, "lamp.lnt");
  await editor.getByText("Colour", { exact: true }).hover();
  await page
    .getByRole("tooltip")
    .getByText('<img src=x onerror="alert(1)"> but **text**')
    .waitFor();

  await moveCursor(page, 3, 38);
  await press(page, "F2");
  await page.getByLabel("New name").fill("green");
  await press(page, "Enter");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await page.getByLabel("New name").fill("amber");
  await press(page, "Enter");
  await tab(page, "colours.lnt (unsaved)").waitFor();

  await focusOn(editor);
  await moveCursor(page, 3, 38);
  await press(page, "Shift+F12");
  await page.getByRole("option", { name: "colours.lnt:3 type Colour is amber" }).waitFor();
  await press(page, "Escape");
  await focusOn(editor);
  await press(page, "F12");
  await focusOn(editorOf(page, "colours.lnt"));
  await page.getByText("3:16", { exact: true }).waitFor();
  await command(page, "save all");
  await Promise.all([tab(page, "colours.lnt").waitFor(), tab(page, "lamp.lnt").waitFor()]);
  assert.equal(read("colours.lnt"), COLOURS.replace("red", "amber"));
  assert.equal(read("lamp.lnt"), LAMP.replace("red", "amber"));
}

async function completeAndFormat({ page, read }: Journey): Promise<void> {
  await open(page, "s.lotos");
  await press(page, "End");
  await page.keyboard.type("Kn");
  await page.getByRole("option", { name: /^Knock/ }).waitFor();
  await press(page, "Tab");
  await page.keyboard.type(" !true; stop");
  await moveCursor(page, 1, 44);
  await press(page, "F12");
  await editorOf(page, "BOOLEAN.lib").getByText("endtype").waitFor();
  await page.getByText("Read-only").waitFor();

  const editor = await open(page, "s.lotos");
  await command(page, "format the text");
  await editor.locator(".cm-line", { hasText: /^behaviour$/ }).waitFor();
  await save(page, "s.lotos");
  assert.match(read("s.lotos"), /^behaviour\n +Knock !true; stop\nendspec\n$/m);
}

/** The page's indentation is that of the formatter, which then has nothing to do. */
async function typeWithoutIndenting({ page, read }: Journey): Promise<void> {
  await open(page, "typed.lnt");
  await page.keyboard.type(TYPED.replace(/^ +/gm, ""));
  await save(page, "typed.lnt");
  assert.equal(read("typed.lnt"), TYPED);
  await press(page, "Alt+Shift+f");
  await page.getByText("It is already formatted.").waitFor();
}

async function endTheLanguageServer({ page }: Journey): Promise<void> {
  const channels: WebSocketRoute[] = [];
  await page.routeWebSocket(/api\/channel/, (socket) => {
    socket.connectToServer();
    channels.push(socket);
  });
  await page.reload();
  await open(page, "lamp.lnt");
  await page.keyboard.type("?");
  await button(page, "1 error").waitFor();
  await open(page, "typed.lnt");
  await button(page, "1 error in other files").waitFor();
  await open(page, "lamp.lnt");
  await channels[0]?.close();
  await page.keyboard.insertText("\n");
  await page.getByRole("option", { name: /lamp\.lnt:1:1/ }).waitFor();
  await press(page, "Backspace", "Backspace");
  await button(page, "No problems").waitFor();
  assert.equal(channels.length, 2);
}

const files = {
  "colours.lnt": COLOURS,
  "lamp.lnt": LAMP,
  "s.lotos": SPECIFICATION,
  "typed.lnt": "",
};

journey("the language server helps to write, and is started again", { files }, async (it) => {
  await followAndRename(it);
  await completeAndFormat(it);
  await typeWithoutIndenting(it);
  await endTheLanguageServer(it);
});
