// The text of one file, as the user has it and as the disk had it.
//
// Invariant: a save names the version that the edits started from, so the server refuses it if the
// file is newer. Reads and saves take turns, so that none sees the other half done.

import { batch, computed, effect, signal } from "@preact/signals";
import { workbench } from "../server/connection.ts";
import { createFile, readFile, saveFile, type Text } from "../server/files.ts";
import { Refusal } from "../server/requests.ts";
import { forget, recall, remember } from "../shell/memory.ts";

/** Unsaved text, as the browser keeps it. */
interface Draft {
  text: string;
  version: string;
  sent?: string;
  /** It has no edits, and is kept because its file is gone. */
  isClean?: boolean;
}

const DRAFT_DELAY_MS = 300;

function draftKey(path: string): string {
  return `draft ${workbench.peek()?.root}/${path}`;
}

export class Document {
  readonly text = signal("");
  /** What the edits started from. Only its version is known if a draft has outlived it. */
  private readonly base = signal<{ text?: string; version: string } | undefined>(undefined);
  readonly isLoaded = computed(() => this.base.value !== undefined);
  readonly isDirty = computed(
    () => this.isLoaded.value && this.text.value !== this.base.value?.text,
  );
  /** Why it is not loaded. */
  readonly refusal = signal<Refusal | undefined>(undefined);
  readonly conflict = signal<"changed" | "missing" | undefined>(undefined);
  /** The browser's storage has no room for the unsaved text. */
  readonly isDraftRefused = signal(false);
  /** The text of a save that has had no answer, and may or may not be on the disk. */
  private sent?: string;
  private turn: Promise<unknown> = Promise.resolve();
  private readonly stopDrafting: () => void;

  constructor(readonly path: string) {
    const draft = recall<Draft>(draftKey(path));
    if (draft) {
      this.text.value = draft.text;
      this.base.value = { text: draft.isClean ? draft.text : undefined, version: draft.version };
      this.conflict.value = draft.isClean ? "missing" : undefined;
      this.sent = draft.sent;
      this.keepDraft();
    }
    this.stopDrafting = effect(() => {
      const isGone = this.conflict.value === "missing";
      const delay = (this.isDirty.value || isGone) && this.text.value ? DRAFT_DELAY_MS : 0;
      const timer = setTimeout(() => this.keepDraft(), delay);
      return () => clearTimeout(timer);
    });
  }

  /** Goes on from where the same file, under its old name, had got to. */
  takeEdits(old: Document): void {
    this.text.value = old.text.peek();
    this.base.value = old.base.peek();
  }

  keepDraft(): void {
    const [key, isClean] = [draftKey(this.path), !this.isDirty.peek()];
    const version = this.base.peek()?.version;
    const isOnlyHere = version !== undefined && (!isClean || this.conflict.peek() === "missing");
    const draft = { text: this.text.peek(), version, sent: this.sent, isClean };
    this.isDraftRefused.value = isOnlyHere && !remember(key, draft);
    if (!isOnlyHere) forget(key);
  }

  /** Its unsaved text is forgotten. */
  close(): void {
    this.stopDrafting();
    forget(draftKey(this.path));
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => {});
    return result;
  }

  /** Clean text follows the disk. Edited text stays, and is then in conflict. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      try {
        const disk = await readFile(this.path);
        if (!this.isDirty.peek() || disk.text === this.text.peek()) this.adopt(disk);
        else if (this.isOwn(disk)) this.rebase(disk);
        else this.conflict.value = "changed";
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.noteRefusal(error);
      }
    });
  }

  private isOwn({ text, version }: Text): boolean {
    return version === this.base.peek()?.version || text === this.sent;
  }

  private noteRefusal(refusal: Refusal): void {
    this.refusal.value = refusal;
    if (refusal.cause === "unreachable" || !this.isLoaded.peek()) return;
    if (refusal.cause === "missing") this.conflict.value = "missing";
    else if (this.isDirty.peek()) this.conflict.value = "changed";
    else this.base.value = undefined;
  }

  /** Takes the disk's text in place of the user's. */
  adopt(disk: Text): void {
    batch(() => {
      this.text.value = disk.text;
      this.rebase(disk);
    });
  }

  private rebase(base: { text: string; version: string }): void {
    this.sent = undefined;
    batch(() => {
      this.base.value = base;
      this.conflict.value = this.refusal.value = undefined;
    });
  }

  /** Over the version that it was read as, or the one given. False if the disk has another. */
  save(over?: string): Promise<boolean> {
    return this.inTurn(async () => {
      const [text, base] = [this.text.peek(), this.base.peek()];
      if (!base || (!this.isDirty.peek() && !this.conflict.peek())) return true;
      this.sent = text;
      try {
        const saved = await saveFile(this.path, text, over ?? base.version).catch((error) => {
          if (error instanceof Refusal && error.cause === "missing")
            return createFile(this.path, text);
          throw error;
        });
        this.rebase({ text, version: saved.version });
        return true;
      } catch (error) {
        if (error instanceof Refusal && error.cause !== "unreachable") this.sent = undefined;
        if (!(error instanceof Refusal && ["changed", "exists"].includes(error.cause))) throw error;
        this.conflict.value = "changed";
        return false;
      }
    });
  }
}
