import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import type { Page } from "playwright-core";
import { button, open, operate, press } from "./frame.ts";
import { journey, KARRI } from "./harness.ts";
import { formOf, headline } from "./running.ts";

const SCRIPT = "<script>alert(1)</script>";
const SMALL = `des (0, 6, 5)
(0, "${SCRIPT}", 1)\n(0, "PUT !1", 2)\n(1, i, 3)\n(2, "GET !1", 3)\n(3, "GET !2", 0)\n(3, LOSE, 4)\n`;

const ENDLESS = `specification Count [up, twice, quit] : noexit library Natural endlib
behaviour Count [up, twice, quit] (0) where
process Count [up, twice, quit] (n : Nat) : noexit :=
     up !n; Count [up, twice, quit] (n + 1)
  [] twice; Count [up, twice, quit] (n + 2)
  [] [n eq 90] -> quit; stop
endproc endspec\n`;

const CUBE = `specification Cube [a, b, c] : noexit behaviour
  a; stop ||| b; stop ||| c; stop endspec\n`;

interface Layout {
  view?: [number, number];
  states: { number: number; x: number; y: number }[];
  arrows: { from: number; to: number; bends: number[][]; label_at: number[]; pinned?: true }[];
}

async function viewGraph(page: Page, file: string) {
  await open(page, file);
  await operate(page, "View graph");
  const view = page.getByRole("region", { name: "Graph view" });
  const canvas = view.getByRole("application", { name: "Graph" });
  const says = (name: string, text: string | RegExp) =>
    view.getByRole("status", { name }).getByText(text, { exact: true }).waitFor();
  const choose = async (menu: string, name: string) => {
    await button(view, menu).click();
    await page.getByRole("menuitem", { name }).first().click();
  };
  /** Where a point of the layout is on the screen. d3 keeps the view on the element. */
  const onScreen = (point: number[]) =>
    canvas.evaluate((element, [x = 0, y = 0]) => {
      const [seen, box] = [Reflect.get(element, "__zoom"), element.getBoundingClientRect()];
      return { x: box.x + seen.applyX(x), y: box.y + seen.applyY(y), scale: seen.k };
    }, point);
  /** By a distance in the layout. */
  const drag = async (point: number[], [right = 0, down = 0]: number[]) => {
    const { x, y, scale } = await onScreen(point);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + right * scale, y + down * scale, { steps: 3 });
    await page.mouse.up();
  };
  const save = async () => {
    const written = page.waitForResponse((it) => /file\/(save|create)/.test(it.url()) && it.ok());
    await press(page, "Control+s");
    await written;
  };
  const isUnsaved = () => view.locator(".primary", { hasText: "Save layout" }).waitFor();
  return { view, canvas, says, choose, drag, save, isUnsaved };
}

function assertNear(actual: (number | undefined)[] | undefined, expected: number[]): void {
  const isNear = expected.every((it, axis) => Math.abs(it - (actual?.[axis] ?? Number.NaN)) < 2);
  assert(isNear, `${actual} is not near ${expected}`);
}

journey(
  "move a state, bend an edge, save and export",
  { files: { "g.aut": SMALL } },
  async (it) => {
    const { page, folder, read, write, screenshot } = it;
    page.on("dialog", (dialog) =>
      dialog.type() === "beforeunload" ? dialog.accept() : assert.fail(),
    );
    const { view, canvas, says, choose, drag, save, isUnsaved } = await viewGraph(page, "g.aut");
    const layout = (): Layout => JSON.parse(read("g.aut.layout"));
    const placeOf = (state: number) => [
      layout().states[state]?.x ?? 0,
      layout().states[state]?.y ?? 0,
    ];
    const arrow = (from: number) => layout().arrows.find((each) => each.from === from);
    await says("Size", "5 states, 6 transitions");
    await press(page, "Home", "ArrowRight");
    await says("Selection", `${SCRIPT}, to state 1`);
    await save();
    const [[x = 0, y = 0], [x4 = 0, y4 = 0], [left = 0, top = 0]] = [
      placeOf(1),
      placeOf(4),
      arrow(2)?.label_at ?? [],
    ];

    await press(page, "ArrowDown", "Shift+ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowUp");
    await press(page, "ArrowRight", "Shift+ArrowLeft", "Shift+ArrowLeft", "Escape", "Escape");
    const [x2 = 0, y2 = 0] = placeOf(2);
    const [x0 = 0, y0 = 0] = placeOf(0);
    const midway = [(x0 + x2) / 2, (y0 + y2) / 2];
    await drag(layout().arrows.find((each) => each.to === 2)?.bends[0] ?? midway, [-8, 0]);
    await drag([x4, y4], [60, 0]);
    await drag([left, top], [30, 0]);
    await save();
    assertNear(placeOf(1), [x - 20, y - 10]);
    assertNear(placeOf(4), [x4 + 60, y4]);
    assertNear(arrow(2)?.label_at, [left + 30, top]);
    assert.equal(arrow(1)?.pinned, true);
    assert.equal(layout().arrows.find((each) => each.to === 2)?.pinned, true);
    await screenshot("graph-edited");

    const downloading = page.waitForEvent("download");
    await choose("Export", "Download as SVG");
    const exported = fs.readFileSync(await (await downloading).path(), "utf8");
    execFileSync(KARRI, ["draw", "g.aut", "--layout", "g.aut.layout", "-o", "g.svg"], {
      cwd: folder,
    });
    assert.equal(exported, read("g.svg"));
    assert(exported.includes("&lt;script") && !exported.includes("<script"));

    await choose("Export", "Write into the folder");
    await page.getByRole("textbox", { name: "File" }).press("Enter");
    await page.getByRole("dialog", { name: "g.svg exists" }).press("Escape");

    // An edit outlasts a reload, and does not replace a file that has changed meanwhile.
    await canvas.press("Control+z");
    await isUnsaved();
    const theirs = `${read("g.aut.layout")}\n`;
    write("g.aut.layout", theirs);
    await page.reload();
    await view.getByText("Unsaved edits are back.").waitFor();
    await canvas.press("Control+s");
    const question = page.getByRole("dialog", { name: "g.aut.layout has changed on the disk" });
    await question.waitFor();
    assert.equal(read("g.aut.layout"), theirs);
    await question.getByRole("button", { name: "Replace it" }).click();
    await view.getByText("Unsaved edits are back.").waitFor({ state: "hidden" });
    assertNear(arrow(2)?.label_at, [left, top]);
    assertNear(placeOf(4), [x4 + 60, y4]);

    await canvas.press("/");
    await page.keyboard.type("get");
    await says("Matches", "2 matches");
    await press(page, "Enter", "Enter");
    await says("Selection", "GET !2, to state 0");
    await press(page, "Control+a", "4", "Enter");
    await says("Selection", "State 4, deadlock");
  },
);

journey(
  "unfold an endless model, follow a trace to its line, and turn a cube",
  { files: { "count.lotos": ENDLESS, "cube.lotos": CUBE }, colorScheme: "dark" },
  async ({ page, read, screenshot }) => {
    const { view, canvas, says, choose, drag, save } = await viewGraph(page, "count.lotos");
    await says("Size", "Showing 39 states of a graph too large to show whole");
    await press(page, "/", "3", "8", "Enter", "Escape");
    await says("Selection", "State 38, 2 to unfold");
    await press(page, "u");
    await says("Size", /^Showing 41 states/);
    await page.reload();
    await says("Size", /^Showing 41 states/);
    await choose("Go to", "Nearest deadlock");
    await says("Selection", /, deadlock$/);
    // 45 steps of two, and QUIT.
    await view.getByRole("heading", { name: /^46 steps from 0/ }).waitFor();
    await screenshot("graph-trace");
    await view.getByRole("listbox", { name: "Trace" }).press("End");
    await press(page, "Enter");
    await page.locator(".lit-span", { hasText: "quit" }).waitFor();
    await button(view, "View it as a chart").click();
    await page.getByRole("img", { name: "count-trace.svg" }).waitFor();
    await screenshot("graph-chart");
    await button(view, "Simulate it").click();
    await page.getByText("Deadlock: no move is possible").first().waitFor();
    await page.getByRole("tab", { name: "Graph of count.lotos" }).press("Delete");

    await viewGraph(page, "cube.lotos");
    await says("Size", "8 states, 12 transitions");
    await choose("Layout", "Diamonds in 3D");
    await view.getByRole("button", { name: "Turn by dragging" }).waitFor();
    await page.reload();
    await view.getByRole("button", { name: "Turn by dragging" }).waitFor();
    await canvas.focus();
    const angles = async () => {
      await save();
      return (JSON.parse(read("cube.lotos.layout")) as Layout).view ?? assert.fail("it is flat");
    };
    const [yaw, pitch] = await angles();
    await press(page, "j", "j", "k");
    assertNear(await angles(), [yaw + 20, pitch - 10]);
    await drag([-10, -10], [-40, 0]);
    assert((await angles())[0] > yaw + 25);
    await screenshot("graph-3d");
  },
);

const TWINS = `specification Twins [a, b, c, d] : noexit behaviour
  a; b; stop [] a; c; stop [] a; d; stop endspec\n`;

journey(
  "a trace opens in the simulator at its own state, though others have the same labels",
  { files: { "twins.lotos": TWINS, "twins.mcl": '["A"] <"B" or "C"> true' } },
  async ({ page }) => {
    const offers = (label: string) =>
      page.getByRole("listbox", { name: "Next moves" }).getByText(label, { exact: true }).waitFor();
    const { view, canvas, says } = await viewGraph(page, "twins.lotos");
    await says("Size", "5 states, 6 transitions");
    await canvas.press("/");
    await press(page, "2", "Enter", "Escape", "t");
    await button(view, "Simulate it").click();
    await offers("C");

    await button(await formOf(page, "Verify"), "Run").click();
    await headline(page, "The property fails");
    await button(page, "Open in the simulator").click();
    await offers("D");
  },
);
