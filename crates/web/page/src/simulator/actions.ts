// What the user can do with a simulation.

import { batch } from "@preact/signals";
import { answersFor } from "../runs/answers.ts";
import { operationNamed } from "../runs/operations.ts";
import { showForm } from "../runs/pane.ts";
import { askText } from "../widgets/dialogs.tsx";
import type { Row } from "./paths.ts";
import type { Move } from "./protocol.ts";
import type { Session } from "./session.ts";

const MOST_RANDOM_STEPS = 100_000;
/** Random steps are asked for in batches of about this time, so that they show as they come. */
const BATCH_MS = 100;

/** `choose` runs when the task does. A move with inputs first asks for their values. */
export function take(
  session: Session,
  choose: () => Move | undefined | Promise<Move | undefined>,
): Promise<void> {
  return session.enqueue(async () => {
    const move = await choose();
    if (!move) return;
    if (move.inputs && !move.error) session.asking.value = move;
    else session.show(await session.ask({ take: { number: move.number, values: [] } }));
  });
}

/** Lists the moves that hold the filter from the first, or else adds those up to a `count`. */
export function list(session: Session, count?: number): Promise<void> {
  const [filter, point] = [session.filter.peek(), session.point.peek()];
  return session.enqueue(async () => {
    if (filter === session.filter.peek() && point === session.point.peek())
      await listNow(session, count);
  });
}

/** The same, within a task. */
export async function listNow(session: Session, count?: number): Promise<void> {
  const filter = session.filter.peek();
  const known = count ? (session.menu.peek()?.moves ?? []) : [];
  const most = count && count - known.length;
  if (most !== undefined && most <= 0) return;
  const { menu } = (await session.ask({ list: { filter, skipped: known.length, most } })) ?? {};
  if (!menu) return;
  batch(() => {
    session.menu.value = { ...menu, moves: [...known, ...menu.moves] };
    if (!count) session.selected.value = 0;
  });
}

/** At either end of a path, nothing happens. */
export function shift(session: Session, way: "back" | "forward"): Promise<void> {
  return session.enqueue(async () => {
    const node = session.here.peek();
    const can = way === "back" ? node?.node : node?.children.length;
    if (can) session.show(await session.ask({ run: way }));
  });
}

export function goTo(session: Session, node: number): Promise<unknown> {
  return session.command({ run: `goto ${node}` });
}

/** Of several that wait their turn, only the last is gone to. */
export function visit(session: Session, row: Row | undefined): Promise<void> {
  const { paths } = session.tried.peek();
  session.wanted.value = row;
  return session.enqueue(async () => {
    if (!row || session.wanted.peek() !== row) return;
    const isCurrent = session.tried.peek().paths === paths;
    if (isCurrent) session.show(await session.ask({ run: `goto ${row.node}` }));
    if (session.wanted.peek() === row) session.wanted.value = undefined;
  });
}

export function walk(session: Session, count: number): Promise<void> {
  return session.enqueue(async () => {
    const notes: string[] = [];
    for (let [left, size] = [count, 10]; left > 0 && !session.isStopped; ) {
      const [steps, began] = [Math.min(left, size), performance.now()];
      const answer = await session.ask({ run: `random ${steps}` });
      if (!answer) return;
      notes.push(...(answer.notes ?? []));
      session.show({ ...answer, notes });
      if (answer.errors?.length || answer.warnings || session.point.peek()?.end) return;
      left -= steps;
      if (performance.now() - began < BATCH_MS) size *= 2;
    }
  });
}

/** The form of `--root`, `--hide` and the others. Other options make another simulation. */
export function askForOptions({ subject: { path } }: Session): void {
  const operation = operationNamed("simulator");
  if (operation) showForm({ operation, path, values: answersFor(operation, path) }, true);
}

export async function askToWalk(session: Session): Promise<void> {
  const check = async (text: string) => {
    if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > MOST_RANDOM_STEPS) {
      throw new Error(`Give a number from 1 to ${MOST_RANDOM_STEPS.toLocaleString("en")}.`);
    }
  };
  const question = { title: "Random steps", label: "How many", value: "100", action: "Take them" };
  const hint = "They end early at a deadlock or a run-time error.";
  const count = await askText({ ...question, hint, use: check });
  if (count) await walk(session, Number(count));
}

export async function askToSearch(session: Session): Promise<void> {
  const hint = "Goes by a shortest way from here to a step whose label holds this text.";
  const label = await askText({ title: "Go to a label", label: "Text", hint, action: "Search" });
  if (label) await session.command({ search: { label } });
}
