// Short messages in a corner, which go by themselves.

import { signal } from "@preact/signals";
import { IconButton } from "./Button.tsx";
import { Icon } from "./Icon.tsx";
import { Prose } from "./Prose.tsx";
import "./overlays.css";

interface Toast {
  text: string;
  isError: boolean;
}

const MOST_SHOWN = 3;
const NEWS_MS = 4000;
const ERROR_MS = 12_000;
const shown = signal<Toast[]>([]);

function dismiss(gone: Toast): void {
  shown.value = shown.value.filter((other) => other !== gone);
}

function show(added: Toast): void {
  const others = shown.peek().filter(({ text }) => text !== added.text);
  shown.value = [...others, added].slice(-MOST_SHOWN);
  setTimeout(() => dismiss(added), added.isError ? ERROR_MS : NEWS_MS);
}

export function messageOf(error: unknown): string {
  const hasMessage = typeof error === "object" && error !== null && "message" in error;
  return String(hasMessage ? error.message : error);
}

export function toast(text: string): void {
  show({ text, isError: false });
}

export function toastError(error: unknown): void {
  show({ text: messageOf(error), isError: true });
}

/** Does what the user asked for, and tells them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toastError(error);
  }
}

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {shown.value.map((each) => (
        <div key={each.text} class="toast" role={each.isError ? "alert" : undefined}>
          <Icon name={each.isError ? "error" : "info"} />
          <span>
            <Prose text={each.text} />
          </span>
          <IconButton icon="close" label="Dismiss" onClick={() => dismiss(each)} />
        </div>
      ))}
    </div>
  );
}
