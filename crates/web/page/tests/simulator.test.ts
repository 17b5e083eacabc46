import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { leadsTo, Paths } from "../src/simulator/paths.ts";
import { button, command, editorOf, press } from "./frame.ts";
import { journey } from "./harness.ts";

const lnt = (body: string) =>
  `module m is\nprocess MAIN [A, B: any] is\nvar n: Nat in\n${body}\nend var\nend process\nend module\n`;

async function simulate(page: Page, file: string) {
  await page.getByRole("tab", { name: "Welcome" }).waitFor();
  await command(page, file);
  await page.getByRole("tabpanel", { name: file, exact: true }).waitFor();
  await command(page, "Simulate");
  if (file.endsWith(".aut")) await button(page, "Open").click();
  await page.getByRole("region", { name: "Simulator" }).getByText("At the start").waitFor();
  return partsOf(page);
}

function partsOf(page: Page) {
  const view = page.getByRole("region", { name: "Simulator" });
  const rows = (name: string) => view.getByRole("listbox", { name }).getByRole("option");
  const shows = (text: string) => view.getByText(text).first().waitFor();
  const isAt = (text: string) =>
    view.getByRole("status", { name: "Position" }).getByText(text, { exact: true }).waitFor();
  const choose = async (menu: string, name: string) => {
    await view.getByRole("button", { name: menu }).click();
    await page.getByRole("menuitem", { name }).click();
  };
  return { view, moves: rows("Next moves"), nodes: rows("Paths tried"), shows, isAt, choose };
}

async function texts(rows: Locator): Promise<string[]> {
  return (await rows.allTextContents()).map((text) => text.replace(/\s+/g, " ").trim());
}

// The editor holds only the lines near its view, so this window shows the whole file.
const tall = { examples: ["bank.lnt"], height: 1600 };

journey("simulate to a deadlock, by keys alone", tall, async (it) => {
  const { page, screenshot } = it;
  const { view, moves, nodes, isAt, shows } = await simulate(page, "bank.lnt");
  const give = async (move: string, keys: string[], step: string) => {
    await press(page, move);
    await view.getByRole("textbox", { name: "source: Account" }).waitFor();
    await screenshot("simulator-values");
    await press(page, ...keys);
    await isAt(step);
  };
  await isAt("At the start");
  await give("Enter", ["Enter"], "Step 1");
  await give("1", ["ArrowDown", "Enter"], "Step 2");
  assert.deepEqual(await texts(moves), [
    "1 LOCK !ALICE !CHECKING Clerk#1 · Keeper#3",
    "2 LOCK !BOB !SAVINGS Clerk#2 · Keeper#4",
  ]);
  assert.deepEqual(await texts(view.locator("mark")), ["source = SAVINGS", "target = CHECKING"]);
  await press(page, "ArrowDown", "Enter", "1");
  await shows("Deadlock: no move is possible");
  const waiting = ["LOCK (me, target)", "UNLOCK (holder, account)"];
  for (const hasText of waiting) await page.locator(".lit-span", { hasText }).first().waitFor();
  assert.deepEqual([...new Set(await texts(page.locator(".lit-span")))], waiting);
  await screenshot("simulator-deadlock");

  await press(page, "Backspace", "2");
  await isAt("Step 4");
  assert.deepEqual((await texts(nodes)).slice(3), [
    "3 LOCK !BOB !SAVINGS",
    "4 LOCK !BOB !CHECKING",
    "4 LOCK !ALICE !CHECKING deadlock",
  ]);
  await press(page, "t", "ArrowDown");
  await shows("Deadlock: no move is possible");
  await press(page, "0");
  await isAt("At the start");
  await press(page, "ArrowRight", "ArrowRight");
  await isAt("Step 2");

  await press(page, "d");
  await shows("reached a deadlock in 2 steps");
  await view.getByRole("tab", { name: "Processes" }).press("ArrowRight");
  const chart = view.getByRole("application", { name: "Chart" });
  await chart.locator("[data-end=deadlock]").waitFor();
  const lifelines = await chart.locator("[data-step]").evaluateAll((steps) => {
    return steps.map((step) => step.getAttribute("data-lifelines"));
  });
  assert.deepEqual(lifelines, ["0", "1", "0 2", "1 3"]);
  await chart.press("ArrowUp");
  await isAt("Step 3");
  assert.deepEqual(await texts(view.getByRole("list", { name: "Source" }).getByRole("listitem")), [
    "Clerk#1 LOCK (me, target) bank.lnt:30",
    "Keeper#4 LOCK (?holder, account) bank.lnt:42",
  ]);
  await press(page, "s");
  await page.getByText("42:10", { exact: true }).waitFor();
  await screenshot("simulator-chart");
});

journey(
  "give a value, and keep the paths through an edit, a crash and a reload",
  { files: { "m.lnt": lnt("A (?n) where n > 2; B (n + 1)") }, colorScheme: "dark" },
  async ({ page, server, read, write, screenshot }) => {
    const { view, moves, nodes, isAt, shows, choose } = await simulate(page, "m.lnt");
    await moves.click();
    const field = view.getByRole("textbox", { name: "n: Nat" });
    await field.fill("2");
    await field.press("Enter");
    await view.getByRole("alert").getByText("is false with n = 2").waitFor();
    await screenshot("simulator-refusal");
    await field.fill("6 * 7");
    await field.press("Enter");
    await isAt("Step 1");
    await press(page, "Enter", "Enter");
    await shows("The model has terminated");
    const whole = ["start", "1 A !42", "2 B !43", "3 exit exit"];
    assert.deepEqual(await texts(nodes), whole);

    await editorOf(page, "m.lnt").fill(lnt("A (?n) where n > 2; B (n + )"));
    await view.getByRole("button", { name: "Save and simulate" }).click();
    await shows("The model cannot be simulated");
    await screenshot("simulator-broken");
    write("m.lnt", lnt("A (?n) where n > 2; B (n + 20)"));
    await shows("no longer fits");
    assert.deepEqual(await texts(nodes), whole.slice(0, 2));
    assert.deepEqual(await texts(moves), ["1 B !62 MAIN"]);
    write("m.lnt", lnt("A (?n) where n > 2; B (n + 1)"));
    await nodes.nth(3).waitFor();

    const children = execFileSync("pgrep", ["-P", `${server.pid}`, "-f", "simulate"]);
    process.kill(Number(children), "SIGKILL");
    await view.getByRole("button", { name: "Try again" }).click();
    await nodes.nth(2).click();
    await isAt("Step 2");
    await page.reload();
    await isAt("Step 2");
    assert.deepEqual(await texts(nodes), whole);

    const download = page.waitForEvent("download");
    await choose("Save and load", "Download the chart as SVG");
    assert.match(readFileSync(await (await download).path(), "utf8"), /A !42.*B !43/s);
    for (const item of ["Save the path", "Save the simulation"]) {
      await choose("Save and load", item);
      await page.getByRole("button", { name: "Save", exact: true }).last().click();
      await page.getByRole("dialog").waitFor({ state: "detached" });
    }
    assert.deepEqual(read("m-path.seq").match(/".*"/g), ['"A !42"', '"B !43"']);
    await choose("Save and load", "Forget every path");
    await page.getByRole("button", { name: "Forget them" }).click();
    await isAt("At the start");
    await choose("Save and load", "Resume a simulation");
    await page.getByRole("option", { name: "m.sim" }).click();
    await isAt("Step 2");
    assert.deepEqual(await texts(nodes), whole);
  },
);

const COUNTER = `specification M [A, B] : noexit library Natural endlib behaviour P [A, B] (0)
  where process P [A, B] (n : Nat) : noexit := A; B !n; P [A, B] (Succ (n)) endproc endspec`;
const HOSTILE = "<script>alert(1)</script>";
const fan = Array.from({ length: 3000 }, (_, index) => `(1, "OUT !${index + 1}", 0)\n`);

journey(
  "in a narrow window: labels that stay text, thousands of moves, and a search without end",
  {
    files: {
      "g.aut": `des (0, 3001, 2)\n(0, "${HOSTILE}", 1)\n${fan.join("")}`,
      "m.lotos": COUNTER,
    },
    width: 420,
  },
  async ({ page, screenshot }) => {
    const { view, moves, nodes, isAt, shows, choose } = await simulate(page, "g.aut");
    await moves.click();
    await isAt("Step 1");
    await press(page, "/", "2", "9", "9", "9", "Enter");
    await isAt("Step 2");
    await press(page, "Enter", "2", "5", "0", "0");
    await isAt("Step 4");
    assert.deepEqual(await texts(nodes), [
      "start",
      `1 ${HOSTILE}`,
      "2 OUT !2999 same state as the start",
      `3 ${HOSTILE} same state as step 1`,
      "4 OUT !2500 same state as the start",
    ]);
    await view.getByRole("tab", { name: "Chart" }).click();
    await view.locator("[data-step='3'] text", { hasText: HOSTILE }).click();
    await isAt("Step 3");
    assert.equal(await view.locator("script").count(), 0);

    await simulate(page, "m.lotos");
    await choose("Explore", "Go to the nearest deadlock");
    await view.getByRole("button", { name: "Stop" }).click();
    await shows("interrupted; no step is lost");
    await choose("Explore", "Random steps…");
    await press(page, "Enter");
    await isAt("Step 100");
    await screenshot("simulator-narrow");
    await choose("Explore", "Preview the selected move");
    await view.getByRole("log").getByText("1. B !50").waitFor();
  },
);

test("the tree of paths has each node below its parent, and few levels", () => {
  let seed = 1;
  const draw = (count: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const paths = new Paths();
  for (let node = 0; node < 256; node++) {
    const parent = node === 0 ? null : Math.max(0, node - 1 - (draw(3) ? 0 : draw(6)));
    paths.add([{ node, parent, label: "A", unhidden: "A", kind: "visible", same_state: null }]);
    const end = paths.nodes[draw(node + 1)] ?? assert.fail();
    const path = [end];
    for (let row = paths.parentOf(end); row; row = paths.parentOf(row)) path.unshift(row);
    const lit = paths.rows.filter((row) => leadsTo(row, end));
    assert(lit.length === path.length && lit.every((row, index) => row === path[index]));
    assert(paths.rows.every((row, index) => row.index === index && row.level <= 8));
  }
});
