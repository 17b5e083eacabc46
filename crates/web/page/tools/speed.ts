// Times the page, and prints the figures of `docs/benchmarks.md`. Nothing here asserts a time.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { after } from "node:test";
import type { Locator, Page } from "playwright-core";
import { button, open } from "../tests/frame.ts";
import { journey, KARRI } from "../tests/harness.ts";

const EXAMPLES = fs.readdirSync("../../../examples");
const rows: string[] = [];
after(() =>
  console.log(["", "| Measure | Best | Median | Worst |", "|---|--:|--:|--:|", ...rows].join("\n")),
);

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? assert.fail("no measure");
}

function report(measure: string, times: number[]): void {
  const cells = [Math.min(...times), median(times), Math.max(...times)].map(
    (ms) => `${ms.toFixed(0)} ms`,
  );
  rows.push(`| ${measure} | ${cells.join(" | ")} |`);
}

async function repeated<T>(count: number, measure: (round: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) results.push(await measure(results.length));
  return results;
}

/** From a key to the frame after which the element's text comes to match. On the page's clock. */
async function untilShown(page: Page, key: string, element: Locator, pattern: RegExp) {
  const watch = await element.evaluateHandle((watched, pattern) => {
    const pressed = new Promise<number>((resolve) =>
      addEventListener("keydown", (it) => resolve(it.timeStamp), { capture: true, once: true }),
    );
    const shown = new Promise<number>((resolve) => {
      const matches = () => pattern.test(watched.textContent ?? "");
      let isOld = matches();
      const observer = new MutationObserver(() => {
        isOld &&= matches();
        if (isOld || !matches()) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      });
      observer.observe(watched, { subtree: true, childList: true, characterData: true });
    });
    return { time: Promise.all([pressed, shown]).then(([start, end]) => end - start) };
  }, pattern);
  await page.keyboard.press(key);
  return watch.evaluate((it) => it.time);
}

const crowd = Array.from({ length: 10_000 }, (_, at) => [`part${at % 100}/m${at}.lnt`, ""]);
for (const [name, files] of [
  ["the examples", {}],
  ["10,000 files", Object.fromEntries(crowd)],
]) {
  journey(`opening on ${name}`, { examples: EXAMPLES, files }, async ({ page }) => {
    const browser = await page.context().newCDPSession(page);
    await page.getByRole("tree", { name: "Files" }).waitFor();
    const times = await repeated(9, async () => {
      await browser.send("Network.clearBrowserCache");
      await page.reload();
      const mark = () => performance.getEntriesByName("usable")[0]?.startTime;
      return (await (await page.waitForFunction(mark)).jsonValue()) ?? assert.fail();
    });
    report(`Opening on ${name}, with an empty cache`, times);
  });
}

for (const model of ["abp.lotos", "sliding_window.lnt"]) {
  journey(`steps of ${model}`, { examples: [model] }, async ({ page }) => {
    await open(page, model);
    await button(page, "Simulate").click();
    const position = page.getByRole("status", { name: "Position" });
    await position.getByText("At the start").waitFor();
    const step = (round: number) =>
      untilShown(page, "r", position, new RegExp(`Step ${round + 1}`));
    report(`A step of \`${model}\` in the simulator`, await repeated(200, step));
  });
}

/** A torus of 50 by 100 states, with four transitions from each. */
function torus(): string {
  const state = (x: number, y: number) => (x % 50) * 100 + (y % 100);
  const steps = Array.from({ length: 5000 }, (_, from) => {
    const [x, y] = [Math.floor(from / 100), from % 100];
    const targets = [state(x + 1, y), state(x, y + 1), state(x + 1, y + 1), state(x + 2, y)];
    return targets.map((to, kind) => `(${from}, "MOVE !${kind}", ${to})\n`).join("");
  });
  return `des (0, 20000, 5000)\n${steps.join("")}`;
}

/** The time between frames, while the picture is dragged in circles. */
function panning(canvas: Locator): Promise<number[]> {
  return canvas.evaluate(async (element) => {
    const { x, y } = element.getBoundingClientRect();
    const mouse = (type: string, turn: number) => {
      const [clientX, clientY] = [x + 2 + 400 * Math.sin(turn), y + 402 - 400 * Math.cos(turn)];
      element.dispatchEvent(
        new MouseEvent(type, { clientX, clientY, view: window, bubbles: true }),
      );
    };
    const view = () => `${Reflect.get(element, "__zoom")}`;
    const [first, gaps] = [view(), [] as number[]];
    mouse("mousedown", 0);
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 240; ) {
      mouse("mousemove", gaps.length / 20);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    mouse("mouseup", 0);
    if (view() === first) throw new Error("the picture did not move");
    return gaps;
  });
}

journey("panning", { files: { "torus.aut": torus() } }, async ({ page, screenshot }) => {
  await page.getByRole("treeitem", { name: "torus.aut" }).click();
  await button(page, "View graph").click();
  await page.getByText("5,000 states, 20,000 transitions").waitFor();
  const canvas = page.getByRole("application", { name: "Graph" });
  await canvas.press("0");
  report("A frame while 5,000 states pan, all in sight", await panning(canvas));
  await screenshot("panning-far");
  await canvas.press("0");
  while (await canvas.evaluate((it) => Reflect.get(it, "__zoom").k < 0.6)) await canvas.press("+");
  report("The same, close enough to read", await panning(canvas));
  await screenshot("panning-near");
});

const cells = (count: number) => `specification Cells [up, down] : noexit behaviour
  ${Array(count).fill("Cell [up, down]").join(" ||| ")}
where process Cell [up, down] : noexit := up; down; Cell [up, down] endproc endspec\n`;

for (const count of [21, 24]) {
  const files = { "cells.lotos": cells(count) };
  journey(`a run on ${count} cells`, { files }, async ({ page, folder }) => {
    await open(page, "cells.lotos");
    const pairs = await repeated(7, async () => {
      const start = performance.now();
      assert.equal(spawnSync(KARRI, ["deadlock", "cells.lotos"], { cwd: folder }).status, 0);
      const alone = performance.now() - start;
      await button(page, "Find deadlock").first().focus();
      const time = await untilShown(page, "Enter", page.locator("body"), /No deadlock/);
      return { alone, time };
    });
    const states = `${(2 ** count).toLocaleString("en-US")} states`;
    const [alone, times] = [pairs.map((it) => it.alone), pairs.map((it) => it.time)];
    report(`\`deadlock\` on ${states}, in a shell`, alone);
    const ratio = Math.min(...times) / Math.min(...alone);
    report(`The same from the page: at best ${ratio.toFixed(2)} times as long`, times);
  });
}
