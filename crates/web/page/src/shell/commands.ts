// The commands of the palette, and their shortcuts.

import { attempt } from "../widgets/toasts.tsx";

export interface Command {
  title: string;
  run: () => unknown;
  /** Such as `Mod-Shift-s`, `Alt-1` or `F6`. */
  keys?: string;
  /** Its view listens for the keys, which mean nothing elsewhere. */
  isLocal?: boolean;
  isEnabled?: () => boolean;
}

const IS_MAC = /Mac|iP/.test(navigator.platform);
/** A Mac's Option key types characters, so Control stands in for it. */
const MODIFIERS: Record<string, string> = IS_MAC
  ? { Mod: "Cmd", Alt: "Ctrl" }
  : { Mod: "Ctrl", Alt: "Alt" };

const sources: (() => Command[])[] = [];
/** By the name of a view, the keys that it handles itself, each with what it does. */
export const viewKeys = new Map<string, [string, string][]>();

export function addCommand(command: Command): void {
  sources.push(() => [command]);
}

/** For commands that depend on the moment. */
export function addCommands(source: () => Command[]): void {
  sources.push(source);
}

export function describeKeys(view: string, keys: [string, string][]): void {
  viewKeys.set(view, keys);
}

export function allCommands(): Command[] {
  return sources.flatMap((source) => source());
}

export function enabledCommands(): Command[] {
  return allCommands().filter(({ isEnabled }) => isEnabled?.() ?? true);
}

/** As on this machine's keyboard: `Ctrl+Shift+S`. */
export function spelled(keys: string): string {
  const spell = (key: string) => MODIFIERS[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return keys
    .split(/-(?!$)/)
    .map(spell)
    .join("+");
}

export function isPressed(keys: string, event: KeyboardEvent): boolean {
  const parts = spelled(keys).split(/\+(?!$)/);
  const key = parts.pop();
  const held = {
    Cmd: event.metaKey,
    Ctrl: event.ctrlKey,
    Alt: event.altKey,
    Shift: event.shiftKey,
  };
  if (Object.entries(held).some(([name, isHeld]) => parts.includes(name) !== isHeld)) return false;
  // The place of a key counts where a layout has no digit or Latin letter on it.
  const isLatin = /^[a-z]$/i.test(event.key);
  const byPlace = !isLatin && (event.code === `Digit${key}` || event.code === `Key${key}`);
  return byPlace || event.key.toUpperCase() === key?.toUpperCase();
}

/** It hears keys before the views do, so a shortcut means the same everywhere. */
export function listenForShortcuts(): void {
  const onKeyDown = (event: KeyboardEvent) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey || /^F\d/.test(event.key);
    if (!isShortcut || document.querySelector("dialog[open], .menu")) return;
    const meant = enabledCommands().filter(
      (it) => it.keys && !it.isLocal && isPressed(it.keys, event),
    );
    // One that is for this moment only goes before one that always is.
    const command = meant.find(({ isEnabled }) => isEnabled) ?? meant[0];
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(command.run);
  };
  addEventListener("keydown", onKeyDown, { capture: true });
}
