// What a browser makes of the server's guards.

import assert from "node:assert/strict";
import { journey } from "./harness.ts";

const SCRIPT = "<script>document.title = 'run'</script>";

journey(
  "a user's page is saved, not shown, and the token stays out of cookies",
  { files: { "é <b>.html": SCRIPT } },
  async ({ page }) => {
    const { origin, searchParams } = new URL(page.url());
    const path = encodeURIComponent("é <b>.html");
    const address = `${origin}/${searchParams.get("token")}/api/file/download?path=${path}`;
    const saved = page.waitForEvent("download");
    await page.evaluate((address) => location.assign(address), address);
    assert.match((await saved).suggestedFilename(), /^é .b.\.html$/);
    assert.notEqual(await page.title(), "run");
    assert.deepEqual(await page.context().cookies(), []);
  },
);
