// Journeys: each has a folder, a server and a page of its own, and all share one browser.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { type Browser, chromium, type Page } from "playwright-core";

export interface Setting {
  /** Contents by path. */
  files?: Record<string, string | Uint8Array>;
  /** Names in the repository's `examples`. */
  examples?: string[];
  width?: number;
  height?: number;
  colorScheme?: "light" | "dark";
}

export interface Journey {
  page: Page;
  /** The absolute path of the served folder. */
  folder: string;
  server: ChildProcess;
  read: (file: string) => string;
  write: (file: string, content: string | Uint8Array) => void;
  /** Writes `NAME.png` into the folder that `SCREENSHOTS` names, if it is set. */
  screenshot: (name: string) => Promise<void>;
}

// `npm test` runs in the page's folder.
const REPOSITORY = path.resolve("../../..");
const TARGET = process.env.CARGO_TARGET_DIR ?? path.join(REPOSITORY, "target");
export const KARRI = process.env.KARRI ?? path.join(TARGET, "debug/karri");
const PATIENCE_MS = 30_000;

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** A test that also fails on an error in the page, a breach of its policy, or a request elsewhere. */
export function journey(name: string, setting: Setting, body: (it: Journey) => Promise<void>) {
  test(name, { timeout: 6 * PATIENCE_MS }, async (context) => {
    const scratch = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "karri-journey-")));
    const folder = path.join(scratch, "models");
    fs.mkdirSync(folder);
    const read = (file: string) => fs.readFileSync(path.join(folder, file), "utf8");
    const write = (file: string, content: string | Uint8Array) => {
      fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      fs.writeFileSync(path.join(folder, file), content);
    };
    for (const file of setting.examples ?? []) {
      write(file, fs.readFileSync(path.join(REPOSITORY, "examples", file)));
    }
    for (const [file, content] of Object.entries(setting.files ?? {})) write(file, content);

    const server = spawn(KARRI, ["ui", folder, "--no-open"], { stdio: ["ignore", "pipe", "pipe"] });
    const closed = once(server, "close");
    context.after(async () => {
      server.kill();
      await closed;
      fs.rmSync(scratch, { recursive: true, force: true });
    });
    const [address, page] = await Promise.all([addressOf(server), newPage(setting)]);
    const faults = await watch(page, new URL(address).host);
    const screenshot = async (name: string) => {
      const { SCREENSHOTS } = process.env;
      if (SCREENSHOTS) await page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`) });
    };
    try {
      await page.goto(address);
      await body({ page, folder, server, read, write, screenshot });
    } catch (error) {
      for (const fault of faults) context.diagnostic(fault);
      await screenshot(`failed-${name.replace(/\W+/g, "-")}`);
      throw error;
    } finally {
      await page.context().close();
    }
    assert.deepEqual(faults, []);
  });
}

export async function addressOf(server: ChildProcess): Promise<string> {
  assert(server.stdout && server.stderr);
  let complaints = "";
  server.stderr.on("data", (bytes) => {
    complaints += bytes;
  });
  for await (const line of createInterface(server.stdout)) return line;
  assert.fail(`\`${KARRI} ui\` printed no address: ${complaints}`);
}

async function newPage({ width = 1400, height = 900, colorScheme }: Setting): Promise<Page> {
  browser ??= chromium.launch({
    executablePath: findChromium(),
    // No name resolves, so nothing in the browser can reach beyond the server.
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  const options = { viewport: { width, height }, colorScheme, reducedMotion: "reduce" } as const;
  const page = await (await (await browser).newContext(options)).newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env.CHROMIUM ?? places.find((place) => fs.existsSync(place));
  return found ?? assert.fail("there is no Chromium on PATH; install it, or set CHROMIUM");
}

/** The list grows with what goes wrong in the page. */
async function watch(page: Page, host: string): Promise<string[]> {
  const faults: string[] = [];
  const check = (address: string) => {
    const url = new URL(address);
    if (url.host && url.host !== host) faults.push(`a request to ${address}`);
  };
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("request", (request) => check(request.url()));
  page.on("websocket", (socket) => check(socket.url()));
  page.on("console", (message) => {
    if (message.text().startsWith("policy: ")) faults.push(message.text());
  });
  await page.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) => {
      console.error(`policy: ${event.violatedDirective} forbids ${event.blockedURI}`);
    });
  });
  return faults;
}
