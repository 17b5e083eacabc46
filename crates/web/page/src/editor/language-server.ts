// Keeps one language server alive, and told of every open document.
//
// It follows the documents and not their editors, so the unsaved text of a hidden tab counts too.
// No Markdown is asked for: all that it says is shown as plain text.

import { effect, signal, untracked } from "@preact/signals";
import type { Diagnostic, Position } from "vscode-languageserver-types";
import { joinPath } from "../files/paths.ts";
import { connection, workbench } from "../server/connection.ts";
import { tree } from "../server/files.ts";
import { pathFrom } from "../shell/source.ts";
import { documents } from "./documents.ts";
import { isChecked } from "./languages.ts";
import { Session } from "./rpc.ts";

/** In characters. A longer text is only checked when the user runs a check. */
export const LONGEST_SERVED = 4_000_000;
const SYNC_DELAY_MS = 120;
const RESTART_DELAY_MS = 300;
/** A text that kills the server would do so for ever. */
const MOST_RESTARTS = 3;
const HEALTHY_MS = 60_000;

/** The problems of one file. */
export interface Findings {
  diagnostics: Diagnostic[];
  /** The text that they are about, if the file is open. */
  text?: string;
}

export const findings = signal<ReadonlyMap<string, Findings>>(new Map());
/** The names of the classes of tokens. It is set while a server is ready. */
export const legend = signal<string[] | undefined>(undefined);
/** Why it has stopped, once it is no longer started again by itself. */
export const stoppage = signal<string | undefined>(undefined);
/** Grows when colours may have changed without an edit. */
export const colourEpoch = signal(0);

let session: Session | undefined;
let restarts = 0;
const told = new Map<string, { text: string; version: number }>();

function uriOf(path: string): string {
  const whole = joinPath(workbench.peek()?.root ?? "", path);
  return `file://${whole.split("/").map(encodeURIComponent).join("/")}`;
}

export function pathOf(uri: string): string {
  // A `%` that starts no escape stands for itself.
  return pathFrom(
    "",
    decodeURIComponent(new URL(uri).pathname.replace(/%(?![\da-f]{2})/gi, "%25")),
  );
}

function publish(params: { uri: string; version?: number; diagnostics: Diagnostic[] }): void {
  const path = pathOf(params.uri);
  const known = told.get(path);
  if (known && typeof params.version === "number" && params.version !== known.version) return;
  const found = { diagnostics: params.diagnostics, text: known?.text };
  findings.value = new Map(findings.peek()).set(path, found);
}

async function start(): Promise<void> {
  const startedAt = Date.now();
  const listeners = {
    "textDocument/publishDiagnostics": publish,
    "workspace/semanticTokens/refresh": () => colourEpoch.value++,
  };
  session = new Session(listeners, (cause) => ended(cause, Date.now() - startedAt));
  type Offer = { capabilities: { semanticTokensProvider: { legend: { tokenTypes: string[] } } } };
  const capabilities = { workspace: { semanticTokens: { refreshSupport: true } } };
  const offer = await session
    .request<Offer>("initialize", { processId: null, rootUri: uriOf(""), capabilities })
    .catch(() => null);
  if (!offer) return;
  session.notify("initialized", {});
  legend.value = offer.capabilities.semanticTokensProvider.legend.tokenTypes;
  sync();
}

function ended(cause: string, lifetime: number): void {
  session = legend.value = undefined;
  told.clear();
  findings.value = new Map();
  restarts = lifetime > HEALTHY_MS ? 1 : restarts + 1;
  if (restarts > MOST_RESTARTS) stoppage.value = cause;
  else setTimeout(ensureStarted, RESTART_DELAY_MS * restarts);
}

function ensureStarted(): void {
  if (!session && connection.peek() === "open") start();
}

export function restart(): void {
  restarts = 0;
  stoppage.value = undefined;
  ensureStarted();
}

function servedTexts(): Map<string, string> {
  const served = [...documents.value.values()].filter(
    ({ path, isLoaded, text }) =>
      isLoaded.value && isChecked(path) && text.value.length <= LONGEST_SERVED,
  );
  return new Map(served.map(({ path, text }) => [path, text.value]));
}

function sync(): void {
  if (!session || !legend.peek()) return;
  const texts = untracked(servedTexts);
  for (const path of told.keys()) {
    if (texts.has(path)) continue;
    session.notify("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
    told.delete(path);
  }
  for (const [path, text] of texts) {
    const known = told.get(path);
    if (known?.text === text) continue;
    const textDocument = { uri: uriOf(path), version: (known?.version ?? 0) + 1 };
    told.set(path, { text, version: textDocument.version });
    if (known)
      session.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] });
    else session.notify("textDocument/didOpen", opening(textDocument, text));
  }
}

function opening(textDocument: { uri: string; version: number }, text: string): object {
  return { textDocument: { ...textDocument, languageId: "", text } };
}

async function readySession(): Promise<Session> {
  await new Promise<void>((resolve) => {
    const stop = effect(() => {
      if (!legend.value && !stoppage.value && connection.value === "open") return;
      resolve();
      queueMicrotask(() => stop());
    });
  });
  if (!session || !legend.peek()) throw new Error("the language server is not running");
  sync();
  return session;
}

/** Asks `textDocument/METHOD` about an open file, as it is now. */
export async function askAbout<Result>(path: string, method: string, params: object = {}) {
  const ready = await readySession();
  if (!told.has(path)) return null;
  const textDocument = { uri: uriOf(path) };
  return ready.request<Result>(`textDocument/${method}`, { textDocument, ...params });
}

/** The same about a place in a text that is in no file. */
export async function askAboutText<Result>(
  name: string,
  text: string,
  method: string,
  position: Position,
) {
  const ready = await readySession();
  const textDocument = { uri: uriOf(`${workbench.peek()?.scratch}/${name}`), version: 1 };
  ready.notify("textDocument/didOpen", opening(textDocument, text));
  const answer = ready.request<Result>(`textDocument/${method}`, { textDocument, position });
  ready.notify("textDocument/didClose", { textDocument });
  return answer;
}

effect(() => {
  if (connection.value === "open") untracked(restart);
});
effect(() => {
  servedTexts();
  const timer = setTimeout(sync, SYNC_DELAY_MS);
  return () => clearTimeout(timer);
});
// An import may have come, gone or changed.
effect(() => {
  if (tree.value && legend.peek())
    session?.notify("workspace/didChangeWatchedFiles", { changes: [] });
});
