// The README's picture of the workbench: a deadlock as a chart, beside its source lines.

import { button, open } from "../tests/frame.ts";
import { journey } from "../tests/harness.ts";

const examples = [
  "abp.lnt",
  "abp.lotos",
  "abp.svl",
  "abp-order.mcl",
  "bank.lnt",
  "bank-exclusion.mcl",
  "lift.lnt",
  "lift-service.mcl",
  "queue.exp",
  "sliding_window.lnt",
];

journey("the screenshot", { examples, width: 1600, height: 820 }, async ({ page, screenshot }) => {
  await open(page, "bank.lnt");
  await button(page, "Find deadlock").click();
  await page.getByRole("tab", { name: "Chart" }).click();
  await page.getByRole("application", { name: "Chart" }).locator('[data-step="2"]').click();
  await page.locator(".lit-line").first().waitFor();
  await page.locator(".cm-scroller").evaluate((it) => it.scrollTo(0, 408));
  await page.locator(".lit-line").nth(1).waitFor();
  await page.mouse.move(0, 0);
  await screenshot("workbench");
});
