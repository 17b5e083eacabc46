// No text is lost: neither the user's nor the disk's.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import type { WebSocketRoute } from "playwright-core";
import { button, editorOf, focusOn, open, press, save, tab } from "./frame.ts";
import { addressOf, type Journey, journey } from "./harness.ts";

const files = {
  "notes.txt": "first\n",
  "a.txt": "\ufeffone\r\ntwo\r\n",
  "b.txt": "b\n",
  "old.txt": Buffer.from("café\n", "latin1"),
};

journey("no text is lost to a conflict, a reload or the server's end", { files }, async (it) => {
  await conflict(it);
  await reload(it);
  await reloadInMidSave(it);
  await saveLatin1(it);
  await loseTheServer(it);
});

async function conflict({ page, read, write, screenshot }: Journey): Promise<void> {
  const editor = await open(page, "notes.txt");
  write("notes.txt", "second\n");
  await editor.getByText("second").waitFor();

  await press(page, "ControlOrMeta+Home");
  await page.keyboard.type("my ");
  write("notes.txt", "third\n");
  await press(page, "ControlOrMeta+s");
  await button(page, "Keep mine").waitFor();
  await screenshot("conflict");
  await press(page, "Escape");
  assert.equal(read("notes.txt"), "third\n");
  await button(page, "Choose which to keep…").click();
  await button(page, "Keep mine").click();
  await tab(page, "notes.txt").waitFor();
  assert.deepEqual([read("notes.txt"), read("notes-disk.txt")], ["my second\n", "third\n"]);

  await editor.pressSequentially("own ");
  write("notes.txt", "fourth\n");
  await button(page, "Choose which to keep…").click();
  await button(page, "Take the disk's").click();
  await editor.getByText("fourth").waitFor();
  assert.deepEqual([read("notes.txt"), read("notes-mine.txt")], ["fourth\n", "my own second\n"]);
}

async function reload({ page, folder, read, write }: Journey): Promise<void> {
  await open(page, "b.txt");
  await page.keyboard.type("my ");
  await open(page, "a.txt");
  await page.keyboard.type("zéro\n");
  write("b.txt", "newer\n");
  await page.reload();
  await focusOn(editorOf(page, "a.txt"));
  await save(page, "a.txt");
  assert.equal(read("a.txt"), "\ufeffzéro\r\none\r\ntwo\r\n");

  await tab(page, "b.txt (unsaved)").click();
  await button(page, "Choose which to keep…").waitFor();
  rmSync(`${folder}/b.txt`);
  await button(page, "Save it again").click();
  await tab(page, "b.txt").waitFor();
  assert.equal(read("b.txt"), "my b\n");
}

async function reloadInMidSave({ page, folder, read }: Journey): Promise<void> {
  await tab(page, "a.txt").click();
  rmSync(`${folder}/a.txt`);
  await button(page, "Save it again").waitFor();
  const written = new Promise((resolve) => {
    page.route(/file\/save/, (route) => resolve(route.fetch()), { times: 1 });
  });
  await open(page, "b.txt");
  await page.keyboard.type("sent ");
  await press(page, "ControlOrMeta+s");
  await written;
  await page.keyboard.type("later ");
  await page.reload();
  await focusOn(editorOf(page, "b.txt"));
  chmodSync(`${folder}/b.txt`, 0o444);
  await press(page, "ControlOrMeta+s");
  await page.getByText(/b\.txt is not saved.*read-only/).waitFor();
  chmodSync(`${folder}/b.txt`, 0o644);
  await save(page, "b.txt");
  assert.match(read("b.txt"), /sent later /);

  await tab(page, "a.txt").click();
  await button(page, "Save it again").click();
  await button(page, "Save it again").waitFor({ state: "detached" });
  assert.match(read("a.txt"), /zéro/);
}

async function saveLatin1({ page, folder }: Journey): Promise<void> {
  await (await open(page, "old.txt")).getByText("café").waitFor();
  await page.keyboard.type("à →");
  await press(page, "ControlOrMeta+s");
  await page.getByText(/old\.txt is not saved.*Latin-1/).waitFor();
  await press(page, "Backspace");
  await save(page, "old.txt");
  assert.deepEqual(readFileSync(`${folder}/old.txt`), Buffer.from("à café\n", "latin1"));
}

async function loseTheServer({ page, server, read, screenshot }: Journey): Promise<void> {
  const news: WebSocketRoute[] = [];
  await page.routeWebSocket(/api\/news/, (socket) => {
    socket.connectToServer();
    news.push(socket);
  });
  await page.reload();
  await open(page, "notes.txt");
  await page.keyboard.type("my ");
  const warning = page.getByRole("alert").filter({ hasText: "This page keeps trying" });
  await Promise.all([warning.waitFor(), news[0]?.close()]);
  await warning.waitFor({ state: "detached" });

  await page.reload();
  await focusOn(editorOf(page, "notes.txt"));
  await Promise.all([once(server, "close"), server.kill()]);
  await warning.waitFor();
  await press(page, "ControlOrMeta+s");
  await page.getByText("notes.txt is not saved").waitFor();
  await screenshot("lost-server");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download the unsaved text").click(),
  ]);
  assert.equal(readFileSync(await download.path(), "utf8"), "my fourth\n");

  const words = [...server.spawnargs.slice(1), "--port", new URL(page.url()).port];
  const next = spawn(server.spawnfile, words);
  try {
    await page.goto(await addressOf(next));
    await focusOn(editorOf(page, "notes.txt"));
    await save(page, "notes.txt");
    assert.equal(read("notes.txt"), "my fourth\n");
  } finally {
    next.kill();
  }
}
