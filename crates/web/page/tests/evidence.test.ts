// From a verdict to its evidence, and from each step to its source lines.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import type { Page } from "playwright-core";
import { button, focusOn, open, operate } from "./frame.ts";
import { journey, KARRI } from "./harness.ts";
import { formOf, headline, resultOf } from "./running.ts";

const stepsOf = (page: Page) => resultOf(page).getByRole("listbox", { name: "Steps" });
const linesOf = (page: Page) => page.getByRole("region", { name: "Source lines" });
const pictureOf = (page: Page, name: string) => resultOf(page).getByRole("application", { name });
const show = (page: Page, name: string) => resultOf(page).getByRole("tab", { name }).click();

async function expectLit(page: Page, ...texts: string[]): Promise<void> {
  const lit = page.locator(".lit-line");
  for (const hasText of texts) await lit.filter({ hasText }).waitFor();
  // The editor holds only the lines near its view.
  assert((await lit.count()) <= (await linesOf(page).getByRole("row").count()));
}

async function exported(page: Page, name: string): Promise<string> {
  await button(resultOf(page), "Export").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name }).click();
  return fs.readFileSync(await (await download).path(), "utf8");
}

journey(
  "a deadlock shows as list, chart and graph, with one selection, and is exported",
  { examples: ["bank.lnt"] },
  async ({ page, folder, read, screenshot }) => {
    await open(page, "bank.lnt");
    await operate(page, "Find deadlock");
    await headline(page, "Deadlock found");
    await stepsOf(page)
      .getByRole("option", { name: "LOCK !ALICE !CHECKING Clerk#1, Keeper#3" })
      .click();
    await expectLit(page, "LOCK (me, source)", "LOCK (?holder, account)");
    await screenshot("evidence-steps");

    await show(page, "Chart");
    const chart = pictureOf(page, "Chart");
    await chart.locator('.is-selected[data-step="2"]').waitFor();
    await chart.locator('[data-step="3"]').click();
    await expectLit(page, "ORDER (me, ?source)");
    await screenshot("evidence-chart");

    await show(page, "Graph");
    const graph = pictureOf(page, "Graph");
    await graph.locator('.is-selected[data-step="3"]').waitFor();
    await screenshot("evidence-graph");
    const width = async () => (await graph.locator("svg").boundingBox())?.width ?? 0;
    const before = await width();
    await graph.press("+");
    await graph.press("End");
    await linesOf(page)
      .getByRole("row", { name: /^Clerk#2 .* waits for LOCK !BOB !CHECKING/ })
      .waitFor();
    await expectLit(page, "LOCK (me, target)", "UNLOCK (holder, account)");
    assert((await width()) > before);

    await show(page, "Steps");
    await stepsOf(page).getByRole("option", { name: "nothing can", selected: true }).waitFor();
    await screenshot("evidence-end");

    spawnSync(KARRI, ["deadlock", "bank.lnt", "--evidence", "why.seq"], { cwd: folder });
    assert.equal(await exported(page, "Steps (.seq)"), read("why.seq"));
    assert.match(await exported(page, "Chart (.svg)"), /<svg.*ORDER !ALICE !CHECKING/s);
    assert.match(await exported(page, "Chart (.pdf)"), /^%PDF/);
    await button(page, "Open in the simulator").click();
    await page
      .getByRole("tabpanel", { name: /^Simul/ })
      .getByText("LOCK !BOB !SAVINGS")
      .first()
      .waitFor();
  },
);

journey(
  "the keyboard alone verifies a model, and follows the counterexample to its line",
  { examples: ["abp.lnt", "abp-order.mcl", "abp-delivery.mcl"], colorScheme: "dark" },
  async ({ page, folder, read, screenshot }) => {
    const { keyboard } = page;
    const tabTo = async (role: "listbox" | "button", name: string) => {
      const focused = page.getByRole(role, { name, exact: true }).and(page.locator(":focus"));
      for (let presses = 0; (await focused.count()) === 0; presses++) {
        assert(presses < 30, `Tab never reaches ${name}`);
        await keyboard.press("Tab");
      }
    };
    const command = async (words: string, option: string) => {
      await keyboard.press("Control+k");
      await page.getByRole("dialog").locator(":focus").waitFor();
      await keyboard.type(words);
      await page.getByRole("option", { name: option, selected: true }).waitFor();
      await keyboard.press("Enter");
    };
    await page.getByRole("treeitem", { name: "abp.lnt" }).waitFor();
    await command("abp.lnt", "abp.lnt");
    await page.getByRole("textbox", { name: "Text of abp.lnt" }).waitFor();
    await command("verify", "Verify");
    await page.getByRole("form", { name: "Verify" }).locator(":focus").waitFor();
    await screenshot("evidence-verify-form");
    await tabTo("button", "Run");
    await keyboard.press("Enter");
    await headline(page, "1 of 2 properties fails");

    await tabTo("listbox", "Steps");
    await keyboard.press("ArrowDown");
    await expectLit(page, "PUT (?m)");
    await keyboard.press("ArrowDown");
    await stepsOf(page)
      .getByRole("option", { name: "repeats from here", selected: true })
      .waitFor();
    await expectLit(page, "SEND (tag, m)");
    await linesOf(page)
      .getByRole("row", { name: /^DataLink abp.lnt:\d+ INPUT/ })
      .waitFor();
    await screenshot("evidence-lasso");
    await keyboard.press("Enter");
    await page
      .getByRole("textbox", { name: "Text of abp.lnt" })
      .and(page.locator(":focus"))
      .waitFor();
    await page.locator(".cm-activeLine").filter({ hasText: "SEND (tag, m)" }).waitFor();

    spawnSync(KARRI, ["verify", "abp.lnt", "abp-delivery.mcl", "--evidence", "why.seq"], {
      cwd: folder,
    });
    assert.equal(await exported(page, "Steps (.seq)"), read("why.seq"));
  },
);

const LABEL = "<script>document.title='run'</script>&amp;<img src=x>";

journey(
  "labels stay text in a difference, a list, a chart and a graph",
  {
    files: { "a.aut": `des (0, 1, 2)\n(0, "${LABEL}", 1)\n`, "b.aut": "des (0, 0, 1)\n" },
    width: 420,
  },
  async ({ page, screenshot }) => {
    await page.getByRole("tab", { name: "Welcome" }).waitFor();
    await page.keyboard.press("Alt+1");
    await open(page, "a.aut");
    await button(await formOf(page, "Compare"), "Run").click();
    await headline(page, "The models differ");
    await page.getByRole("region", { name: "Reason" }).getByText(`a.aut can do ${LABEL}`).waitFor();
    await screenshot("evidence-narrow");
    await stepsOf(page).getByRole("option", { name: LABEL }).click();
    for (const view of ["Chart", "Graph"]) {
      await show(page, view);
      await pictureOf(page, view).locator("text").getByText("<script>").first().waitFor();
    }
    await screenshot("evidence-narrow-graph");
    assert.equal(await resultOf(page).locator("script, img").count(), 0);
    assert.notEqual(await page.title(), "run");
  },
);

const LENGTH = 100_000;
const CHAIN = Array.from({ length: LENGTH }, (_, state) => `(${state}, "A", ${state + 1})\n`);
const FORK = `<'ORDER !ALICE.*'> <'LOCK.*'> true and <'ORDER !BOB.*'> <'LOCK.*'> true`;

journey(
  "evidence that is long, that branches, or that is only labels leads on too",
  {
    examples: ["bank.lnt"],
    files: {
      "chain.aut": `des (0, ${LENGTH}, ${LENGTH + 1})\n${CHAIN.join("")}`,
      "stuck.svl": 'deadlock of "bank.lnt";\n',
    },
    width: 1100,
    height: 700,
  },
  async ({ page, screenshot }) => {
    await open(page, "stuck.svl");
    await operate(page, "Run script");
    await button(resultOf(page), "evidence").click();
    await button(page, "Find the source lines in bank.lnt").click();
    await stepsOf(page).getByRole("option", { name: "LOCK !BOB !SAVINGS Clerk#2" }).click();
    await expectLit(page, "LOCK (me, source)");
    await screenshot("evidence-script");

    const form = await formOf(page, "Verify");
    await form.getByLabel("MCL formula").fill(FORK);
    await button(form, "Run").click();
    await headline(page, "The property holds");
    await resultOf(page).getByText("a graph of 4 steps").waitFor();
    assert.match(await exported(page, "Graph (.aut)"), /^des \(0, 4, 5\)/);
    await stepsOf(page).press("End");
    await show(page, "Graph");
    await screenshot("evidence-branches");
    await button(page, "Open in the simulator").click();
    const tried = page.getByRole("listbox", { name: "Paths tried" });
    await tried.getByRole("option", { name: "LOCK !BOB" }).waitFor();
    assert.equal(await tried.getByRole("option", { name: "!ALICE" }).count(), 0);

    await open(page, "chain.aut");
    await operate(page, "Find deadlock");
    await resultOf(page).getByText("100,000 steps", { exact: true }).waitFor();
    await stepsOf(page).press("End");
    await stepsOf(page).press("ArrowUp");
    await linesOf(page).getByRole("heading", { name: "Step 100000" }).waitFor();
    assert((await stepsOf(page).getByRole("option").count()) < 100);
    await show(page, "Graph");
    await screenshot("evidence-long");
    await button(page, "Open it in the graph view").click();
    await page.getByText("of 100,001 states, 100,000 transitions").waitFor();
  },
);

const RIVALS = `specification Rivals [a, b] : noexit behaviour
  Left [a, b] ||| Right [a] where
process Left [a, b] : noexit := a; b; Left [a, b] endproc
process Right [a] : noexit := a; stop endproc endspec\n`;

journey(
  "the exported chart is the one shown, though another run has the same labels",
  { files: { "rivals.lotos": RIVALS, "rivals.mcl": '[ "A" ] < "B" > true\n' } },
  async ({ page, folder, read }) => {
    await open(page, "rivals.lotos");
    await operate(page, "Verify");
    await button(page.getByRole("form", { name: "Verify" }), "Run").click();
    await stepsOf(page).waitFor();
    await resultOf(page).locator(".runs-banner").press("ArrowDown");
    await focusOn(resultOf(page).getByRole("listbox").first());

    const words = ["verify", "rivals.lotos", "rivals.mcl", "--evidence", "why.pdf"];
    spawnSync(KARRI, words, { cwd: folder });
    assert.equal(await exported(page, "Chart (.pdf)"), read("why.pdf"));
  },
);
