// Ties a session to the disk: it opens the model with its layout, follows its changes, and saves.

import { batch, computed, effect, signal } from "@preact/signals";
import { folderOf, nameOf } from "../files/paths.ts";
import { greeted } from "../server/connection.ts";
import { createFile, readFile, saveFile, tree } from "../server/files.ts";
import { Refusal } from "../server/requests.ts";
import { pathFrom } from "../shell/source.ts";
import { ask } from "../widgets/dialogs.tsx";
import { messageOf, toast, toastError } from "../widgets/toasts.tsx";
import { draftOf, keepDraft } from "./drafts.ts";
import type { Session } from "./session.ts";

export class Keeper {
  /** The layout file. Other options make another graph, which has a file of its own. */
  readonly file: string;
  private readonly session: Session;
  /** The layout as it was when it last agreed with the file. */
  private readonly saved = signal<string | undefined>(undefined);
  private version?: string;
  private isFailing = false;
  private isStopped = false;
  private saving = Promise.resolve();

  readonly isUnsaved = computed(() => {
    const status = this.session.status.value;
    return !!status?.isEdited && status.layout !== this.saved.value;
  });

  constructor(session: Session) {
    const { path, options } = session;
    this.session = session;
    this.file = `${path}${options.length > 0 ? `.${digest(options.join("\n"))}` : ""}.layout`;
    session.onLost = (cause) => {
      const action = { title: "Open it again", run: () => void this.reopen() };
      session.notice.value = { tone: "bad", message: `The graph has stopped: ${cause}`, action };
    };
  }

  /** Gives the way to stop. */
  start(): () => void {
    let known: Map<string, string> | undefined;
    const stopWatching = effect(() => {
      const [entries, before] = [tree.value?.entries, known];
      known = entries && new Map(entries.map((it) => [it.path, it.stamp]));
      if (before && known && this.isAffected(before, known)) queueMicrotask(() => this.reopen());
    });
    const stopKeeping = effect(() => {
      const status = this.session.status.value;
      if (!status) return;
      const { layout, isEdited } = status;
      const isWorthIt = layout && layout !== this.saved.value;
      keepDraft(this.file, isWorthIt ? { layout, isEdited, version: this.version } : undefined);
    });
    void this.open();
    return () => {
      this.isStopped = true;
      stopWatching();
      stopKeeping();
      this.session.close();
    };
  }

  /** Whether the view may close: nothing is unsaved, or the user has said what to do with it. */
  async release(): Promise<boolean> {
    await this.session.settled();
    const choice = this.isUnsaved.value ? await this.askToSave() : "discard";
    if (choice === "save") await this.save();
    if (choice === "discard") this.saved.value = this.session.status.value?.layout;
    return !this.isUnsaved.value;
  }

  private askToSave(): Promise<string | undefined> {
    return ask({
      title: `Save the layout of ${nameOf(this.session.path)}?`,
      choices: [
        { value: "discard", title: "Discard", kind: "danger" },
        { value: "save", title: "Save", kind: "primary" },
      ],
    });
  }

  /** A model with errors may be mended by any file, as it is not known which ones it needs. */
  private isAffected(before: Map<string, string>, after: Map<string, string>): boolean {
    const { path, inputs } = this.session;
    const own = [path, ...inputs.map((input) => pathFrom(folderOf(path), input))];
    const files = this.isFailing ? [...after.keys()].filter((it) => it !== this.file) : own;
    return files.some((file) => before.get(file) !== after.get(file));
  }

  private async open(takesDraft = true): Promise<void> {
    let unread: string | undefined;
    const reading = this.read().catch((error) => {
      if (!(error instanceof Refusal && error.cause === "missing")) unread = messageOf(error);
      return undefined;
    });
    const [text] = await Promise.all([reading, greeted]);
    const kept = takesDraft ? await draftOf(this.file) : undefined;
    const draft = kept?.isEdited || kept?.version === text?.version ? kept : undefined;
    if (this.isStopped) return;
    this.version = draft ? draft.version : text?.version;
    await this.load(
      { layout: draft?.layout ?? text?.text, edited: draft?.isEdited ?? true },
      !draft,
    );
    if (unread && !this.isFailing)
      this.session.say(`The saved layout is not used: ${unread}`, "bad");
    else if (draft && this.isUnsaved.value) {
      const action = { title: "Discard them", run: () => void this.open(false) };
      this.session.notice.value = { tone: "plain", message: "Unsaved edits are back.", action };
    }
  }

  /** What a hand has placed or unfolded stays. Any other graph is laid out afresh. */
  private async reopen(): Promise<void> {
    const [status, picture] = [this.session.status.value, this.session.picture.value];
    if (!status) return this.open();
    const layout = status.isEdited || !status.isWhole ? status.layout : undefined;
    const request = {
      layout,
      style: picture?.scene.style,
      whole: status.isWhole,
      edited: status.isEdited,
    };
    await this.load(request, !this.isUnsaved.value);
  }

  private async load(
    request: { layout?: string; edited: boolean },
    isClean: boolean,
  ): Promise<void> {
    const { notice, picture } = this.session;
    const reply = await this.session.open({ do: "open", ...request }, ({ status, errors }) => {
      this.saved.value = isClean ? status?.layout : undefined;
      // A layout file that could not be read is not ours to replace unasked.
      if (errors?.length) this.version = undefined;
    });
    if (!reply) return;
    this.isFailing = !reply.scene;
    if (!this.isFailing || !notice.value) return;
    const help = picture.value ? "This is the graph of the model as it was." : notice.value.help;
    const action = { title: "Try again", run: () => void this.reopen() };
    notice.value = { ...notice.value, help, action };
  }

  /** It asks for no file that is not there, as a browser would log that as an error. */
  private async read() {
    const listing = tree.peek();
    if (listing && !listing.isCut && !listing.entries.some((it) => it.path === this.file)) return;
    return readFile(this.file);
  }

  /** One after another, as each must name the version that the last one made. */
  save(): Promise<void> {
    this.saving = this.saving.then(() => this.saveNow());
    return this.saving;
  }

  private async saveNow(): Promise<void> {
    await this.session.ask({ do: "layout" }, "Saving");
    // If karri has stopped, what it last said is still worth saving.
    const layout = this.session.status.value?.layout;
    if (layout === undefined) return;
    try {
      const version = await this.write(layout);
      if (version === undefined) return;
      batch(() => {
        [this.version, this.saved.value] = [version, layout];
        if (this.session.notice.value?.tone === "plain") this.session.notice.value = undefined;
      });
      toast(`Saved ${nameOf(this.file)}`);
    } catch (error) {
      toastError(error);
    }
  }

  private async write(layout: string): Promise<string | undefined> {
    const { file, version } = this;
    try {
      return (await (version ? saveFile(file, layout, version) : createFile(file, layout))).version;
    } catch (error) {
      const cause = error instanceof Refusal ? error.cause : undefined;
      if (cause === "missing" && version) return (await createFile(file, layout)).version;
      if (cause !== "changed" && cause !== "exists") throw error;
    }
    const other = await readFile(file);
    const choice = await ask({
      title: `${nameOf(file)} has changed on the disk`,
      body: "It holds another layout than the one that these edits began from.",
      choices: [
        { value: "theirs", title: "Show that one" },
        { value: "mine", title: "Replace it", kind: "danger" },
      ],
    });
    if (choice === "theirs") await this.open(false);
    return choice === "mine" ? (await saveFile(file, layout, other.version)).version : undefined;
  }
}

/** FNV-1a. */
function digest(text: string): string {
  const mix = (hash: number, byte: number) => Math.imul(hash ^ byte, 0x01000193) >>> 0;
  return new TextEncoder().encode(text).reduce(mix, 0x811c9dc5).toString(16);
}
