// One open graph: what karri last said of it, and the requests that change it.

import { batch, signal } from "@preact/signals";
import { Link } from "./link.ts";
import { Picture } from "./picture.ts";
import type { Edit, Message, Reply, Request, Status, Trace } from "./protocol.ts";

export interface Notice extends Message {
  tone: "plain" | "warn" | "bad";
  action?: { title: string; run: () => void };
}

/** An edit by keys is sent once they have rested for so long. */
const KEYS_REST_MS = 200;

export class Session {
  readonly path: string;
  readonly options: string[];
  readonly picture = signal<Picture | undefined>(undefined);
  readonly status = signal<Status | undefined>(undefined);
  readonly trace = signal<Trace | undefined>(undefined);
  /** An edit in the making, which is sketched until karri has drawn it. */
  readonly sketch = signal<Edit | undefined>(undefined);
  /** What karri is doing. */
  readonly task = signal<string | undefined>(undefined);
  readonly notice = signal<Notice | undefined>(undefined);
  /** Counts the models that were opened. Ids do not outlast one. */
  readonly edition = signal(0);
  /** The files of the model, from its folder. */
  inputs: string[] = [];
  onLost: (cause: string) => void = () => {};

  private link?: Link;
  private opening?: Link;
  private lastEdit?: Promise<Reply>;
  private tasks: string[] = [];
  private unsent?: { edit: Edit; timer?: number };

  constructor(path: string, options: string[]) {
    this.path = path;
    this.options = options;
  }

  /** Opens the model anew. If that fails, the last one stays. A later call overtakes it. */
  async open(request: Request, onOpen: (reply: Reply) => void): Promise<Reply | undefined> {
    this.opening?.close();
    const link: Link = new Link(this.path, this.options, (cause) => {
      if (link === this.link) this.onLost(cause);
    });
    this.opening = link;
    const reply = await this.doing("Opening the model", link.ask(request));
    if (link !== this.opening) return undefined;
    this.opening = undefined;
    const old = reply.scene ? this.link : link;
    old?.close();
    batch(() => {
      if (reply.scene) {
        [this.link, this.inputs] = [link, reply.inputs ?? []];
        this.trace.value = this.sketch.value = this.notice.value = undefined;
        this.edition.value++;
        onOpen(reply);
      }
      this.take(reply);
    });
    return reply;
  }

  /** With a `task`, the user sees that it takes time, and may cancel it. */
  async ask(request: Request, task?: string): Promise<Reply> {
    this.send();
    const { link } = this;
    if (!link) return {};
    const reply = await (task ? this.doing(task, link.ask(request)) : link.ask(request));
    if (link !== this.link) return {};
    batch(() => {
      if (task && !this.notice.value?.action) this.notice.value = undefined;
      if (this.sketch.value === request) this.sketch.value = undefined;
      this.take(reply);
    });
    return reply;
  }

  /** Sketches an edit. It is sent by `send`, before any other request, or after keys have rested. */
  begin(edit: Edit, isByKeys = false): void {
    clearTimeout(this.unsent?.timer);
    const timer = isByKeys ? setTimeout(() => this.send(), KEYS_REST_MS) : undefined;
    this.unsent = { edit, timer };
    this.sketch.value = edit;
  }

  /** Waits until karri has drawn every edit. */
  async settled(): Promise<void> {
    this.send();
    await this.lastEdit;
  }

  send(): void {
    const { unsent } = this;
    this.unsent = undefined;
    clearTimeout(unsent?.timer);
    if (unsent) this.lastEdit = this.ask(unsent.edit, "Drawing");
  }

  cancel(): void {
    (this.opening ?? this.link)?.interrupt();
  }

  say(message: string, tone: Notice["tone"] = "plain"): void {
    this.notice.value = { tone, message };
  }

  close(): void {
    clearTimeout(this.unsent?.timer);
    this.opening?.close();
    this.link?.close();
    this.link = this.opening = undefined;
  }

  private async doing(task: string, reply: Promise<Reply>): Promise<Reply> {
    this.tasks.push(task);
    this.task.value = this.tasks[0];
    await reply;
    this.tasks.splice(this.tasks.indexOf(task), 1);
    this.task.value = this.tasks[0];
    return reply;
  }

  private take({ scene, patch, status, trace, errors, warnings }: Reply): void {
    if (scene) this.picture.value = new Picture(scene);
    if (patch) this.picture.value = this.picture.value?.patched(patch);
    if (status) this.status.value = status;
    if (trace) this.trace.value = trace;
    if (errors?.[0]) this.notice.value = { ...errors[0], tone: "bad" };
    else if (warnings?.[0]) this.notice.value = { ...warnings[0], tone: "warn" };
  }
}
