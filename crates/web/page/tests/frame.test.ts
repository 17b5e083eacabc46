// The tree, the tabs and the palette.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { button, command, editorOf, focusOn, open, press, save, tab, treeItem } from "./frame.ts";
import { journey } from "./harness.ts";

const ODD = `<script>alert("é%41#?")<script>.aut`;
const PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20">
<script>throw new Error("a picture ran")</script></svg>`;

journey(
  "odd names stay text, a picture is shown, and a binary file is not",
  { files: { [ODD]: "des (0, 1, 1)\n(0, a, 7)\n", "p.svg": PICTURE, "g.kg": new Uint8Array(9) } },
  async ({ page }) => {
    await open(page, ODD);
    await page
      .getByRole("option")
      .filter({ hasText: `${ODD}:2:` })
      .click();
    assert.deepEqual(await page.getByRole("tab").allTextContents(), ["Welcome", ODD]);
    assert.equal(await page.locator("body script").count(), 0);

    await treeItem(page, "p.svg").click();
    const picture = page.getByRole("img", { name: "p.svg" });
    const widthOf = (image: HTMLImageElement) => image.decode().then(() => image.naturalWidth);
    assert.equal(await picture.evaluate(widthOf), 30);
    await button(page, "Zoom in").click();
    assert.equal((await picture.boundingBox())?.height, 30);

    await treeItem(page, "g.kg").click();
    await page
      .getByRole("tabpanel", { name: "g.kg" })
      .getByText(/binary|not text/)
      .waitFor();
  },
);

journey("files are made, renamed and deleted by keyboard", {}, async ({ page, folder, read }) => {
  await focusOn(button(page, "Try a first example"));
  const loaded = await page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => name),
  );
  assert.equal(loaded.filter((name) => name.endsWith(".js")).length, 2, "see src/core.ts");
  await command(page, "new file");
  await page.keyboard.type("ping\n");
  const editor = editorOf(page, "ping.lnt");
  await focusOn(editor);
  await button(page, "No problems").waitFor();

  await press(page, "Enter", "ArrowUp", "Tab");
  await page.keyboard.type("-- mine");
  await press(page, "Escape", "Tab");
  await focusOn(button(page, "No problems"));
  await press(page, "Shift+Tab", "Tab");
  await focusOn(button(page, "No problems"));

  await press(page, "Alt+1");
  await focusOn(page.getByRole("tree", { name: "Files" }));
  await press(page, "F2");
  await page.keyboard.type("old/ping\n");
  await treeItem(page, "old").waitFor();
  await save(page, "ping.lnt");
  assert.match(read("old/ping.lnt"), /^ {3}-- mine\nmodule ping is/);

  await press(page, "Shift+F10", "End", "Enter");
  await focusOn(button(page, "Cancel"));
  await press(page, "Tab", "Enter");
  await tab(page, "ping.lnt").waitFor({ state: "detached" });
  assert(!existsSync(`${folder}/old/ping.lnt`));

  await press(page, "Alt+2");
  await focusOn(button(page, "Try a first example"));
  await press(page, "Alt+w");
  await focusOn(button(page, "Start from an example"));

  await press(page, "F1");
  const sections = page.getByRole("tabpanel", { name: "Keys" }).getByRole("heading");
  await sections.first().waitFor();
  const views = ["Everywhere", "Editor", "Evidence", "Files", "Graph", "Simulator"];
  assert.deepEqual(await sections.allTextContents(), views);
});

const many = Array.from({ length: 2000 }, (_, index) => [`f${index}.txt`, `text ${index}`]);

journey(
  "a narrow page finds one of many files, and asks before it drops an edit",
  { files: Object.fromEntries(many), width: 420, colorScheme: "dark" },
  async ({ page, read }) => {
    await tab(page, "Welcome").waitFor();
    await button(page, "Show or hide the files").click();
    await focusOn(page.getByRole("tree", { name: "Files" }));
    await press(page, "End");
    await treeItem(page, "f1999.txt").waitFor();
    assert((await page.getByRole("treeitem").count()) < 100);

    await page.keyboard.type("1234\n");
    await focusOn(editorOf(page, "f1234.txt"));
    assert(await page.getByRole("navigation").isHidden());
    await page.keyboard.type("my ");
    await press(page, "Alt+w");
    await button(page, "Discard them").click();
    await tab(page, "Welcome")
      .and(page.getByRole("tab", { selected: true }))
      .waitFor();
    await command(page, "f1234");
    assert.equal(await editorOf(page, "f1234.txt").textContent(), read("f1234.txt"));

    await button(page, "Switch to light").click();
    await page.reload();
    await button(page, "Switch to dark").waitFor();
  },
);
