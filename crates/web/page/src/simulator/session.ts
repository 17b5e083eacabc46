// A simulation as the page knows it. It outlasts its child: each answer adds to a record of the
// paths, which a new child is given after an edit of the model, a crash or a reload of the page.

import { batch, computed, signal } from "@preact/signals";
import { tree } from "../server/files.ts";
import { pathFrom } from "../shell/source.ts";
import { Child } from "./child.ts";
import type { Subject } from "./open.ts";
import { Paths, type Row } from "./paths.ts";
import type { Answer, Menu, Move, Point, Remarks, Request } from "./protocol.ts";

/** How many records are kept that an edit has cut short, in case it is undone. */
const MOST_CUT_RECORDS = 4;

export class Session {
  /** It changes in place, and is then wrapped anew. */
  readonly tried = signal({ paths: new Paths() });
  readonly point = signal<Point | undefined>(undefined);
  readonly here = computed(() => this.tried.value.paths.nodes[this.point.value?.node ?? -1]);
  /** The node that the keys have run ahead to, until the answer comes. */
  readonly wanted = signal<Row | undefined>(undefined);
  /** Those that the model was read from. */
  readonly files = signal<string[]>([]);
  /** The point's moves that hold the filter. */
  readonly menu = signal<Menu | undefined>(undefined);
  readonly filter = signal("");
  /** Indices in the menu. */
  readonly selected = signal(0);
  readonly hovered = signal<number | undefined>(undefined);
  readonly pointedAt = computed(
    () => this.menu.value?.moves[this.hovered.value ?? this.selected.value],
  );
  /** Which of that move's actions the editor shows. Set anew, it is shown again. */
  readonly partner = signal({ index: 0 });
  /** The move that waits for its values. */
  readonly asking = signal<Move | undefined>(undefined);
  /** Of the last command. */
  readonly remarks = signal<Remarks>({});
  /** Why there is no child: the model's errors, or the cause of its end. */
  readonly failure = signal<Answer | string | undefined>(undefined);
  /** How many tasks are running or waiting. */
  readonly tasks = signal(0);
  /** Set by `stop`, for a task of several requests. */
  isStopped = false;

  private child?: Child;
  private queue: Promise<unknown> = Promise.resolve();
  private record = { lines: "", last: "" };
  /** The stamps of the model's files, from before it was read. */
  private stamps = new Map<string, string | undefined>();

  /** `earlier` holds records that this child does not have in full, the latest last. */
  constructor(
    readonly subject: Subject,
    private earlier: string[],
  ) {}

  records(): string[] {
    const { lines, last } = this.record;
    return lines ? [...this.earlier, lines + last] : this.earlier;
  }

  /** Each task starts once those before it have ended, so it sees the menu that they leave. */
  enqueue<T>(task: () => Promise<T>): Promise<T> {
    this.tasks.value = this.tasks.peek() + 1;
    const done = this.queue.then(() => {
      this.isStopped = false;
      return task();
    });
    this.queue = done.catch(() => {}).then(() => this.tasks.value--);
    return done;
  }

  /** A task of one request, whose remarks are shown. */
  command(request: Request): Promise<Answer | undefined> {
    return this.enqueue(async () => this.show(await this.ask(request)));
  }

  /** Within a task. */
  async ask(request: Request): Promise<Answer | undefined> {
    const answer = await this.child?.ask(request);
    if (answer) this.absorb(answer);
    return answer;
  }

  show(answer: Answer | undefined): Answer | undefined {
    if (answer) this.remarks.value = answer;
    return answer;
  }

  stop(): void {
    if (this.tasks.peek() === 0) return;
    this.isStopped = true;
    this.child?.interrupt();
  }

  close(): void {
    this.child?.close();
  }

  /** Reads the model, and gives it the paths so far. */
  start(keepsPaths = true): Promise<void> {
    this.close();
    const stamps = new Map(tree.peek()?.entries.map(({ path, stamp }) => [path, stamp]));
    this.stamps = stamps;
    const child = new Child(this.subject, (cause) => {
      this.failure.value ??= cause;
    });
    this.child = child;
    this.failure.value = undefined;
    return this.enqueue(async () => {
      const first = await child.opened;
      if (!first || child !== this.child) return;
      if (!first.files) {
        child.close();
        this.failure.value = first;
        return;
      }
      const files = first.files.map((file) => pathFrom("", file));
      this.files.value = files;
      this.stamps = new Map(files.map((file) => [file, stamps.get(file)]));
      await this.restore(child, first, keepsPaths ? this.records() : []);
    });
  }

  /** Until a model has been opened, any file may be one of its own. One that was stopped waits. */
  hasModelChanged(): boolean {
    const entries = tree.value?.entries ?? [];
    const failure = this.failure.peek();
    const isAnyFile = typeof failure === "object";
    if (isAnyFile && failure.limit) return false;
    const watched = entries.filter(({ path }) => isAnyFile || this.stamps.has(path));
    return watched.some(({ path, stamp }) => stamp !== this.stamps.get(path));
  }

  /** The old tree stays in sight, and on record, until the new one is complete. */
  private async restore(child: Child, first: Answer, records: string[]): Promise<void> {
    const [answers, cut] = [[first], [] as string[]];
    for (const record of records) {
      const answer = await child.ask({ restore: record });
      if (!answer) return;
      answers.push(answer);
      if (!answer.is_whole) cut.push(record);
    }
    const last = answers.at(-1) ?? first;
    const warnings = last.warnings?.map((it) => ({ ...it, file: null }));
    const notes = ["The model has changed. Steps that are left out come back if you undo that."];
    batch(() => {
      this.earlier = cut.slice(-MOST_CUT_RECORDS);
      this.record = { lines: "", last: "" };
      this.tried.value = { paths: new Paths() };
      for (const answer of answers) this.absorb(answer);
      this.remarks.value = last === first || last.is_whole ? first : { ...last, warnings, notes };
    });
  }

  private absorb({ nodes = [], point, record }: Answer): void {
    if (record) this.record = { lines: this.record.lines + record.lines, last: record.last };
    const { paths } = this.tried.peek();
    paths.add(nodes);
    batch(() => {
      if (nodes.length > 0 || point) this.tried.value = { paths };
      if (!point) return;
      const node = paths.nodes[point.node];
      if (node) node.end = point.end;
      this.point.value = point;
      this.menu.value = point.menu;
      this.filter.value = "";
      this.selected.value = 0;
      this.partner.value = { index: 0 };
      this.hovered.value = this.asking.value = undefined;
    });
  }
}
