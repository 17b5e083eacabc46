// The keys that work anywhere in the simulator, but in its fields.

import { describeKeys } from "../shell/commands.ts";
import { askToSearch, askToWalk, goTo, listNow, shift, take, walk } from "./actions.ts";
import type { Session } from "./session.ts";

/** Digits that come within this time make one number. */
const TYPING_MS = 1000;

describeKeys("Simulator", [
  ["↑ ↓", "Choose a move, or go to a node of the tree"],
  ["Enter", "Take the move"],
  ["1 2 3", "Take the move of that number"],
  ["← Backspace", "Step back"],
  ["→", "Step forward"],
  ["0", "Back to the start"],
  ["/", "Filter the moves"],
  ["S", "Show the source of the move's next partner"],
  ["R", "Take a random step; with Shift, many"],
  ["G D", "Go to a label, or to the nearest deadlock"],
  ["P E", "Preview the move, or expand the symbolic tree"],
  ["M T", "Focus the moves, or the tree"],
  ["=", "In the tree, go to the first visit of this state"],
  ["Escape", "Stop a long command"],
]);

export function keyHandler(session: Session, type: (line: string) => void) {
  let typed = { number: 0, at: 0, point: session.point.peek() };

  // A number is taken at once, unless a longer one could start with it.
  const onDigit = (digit: number, at: number) => {
    const choose = async () => {
      const point = session.point.peek();
      const goesOn = typed.point === point && at - typed.at < TYPING_MS;
      const number = (goesOn ? 10 * typed.number : 0) + digit;
      const isWhole = 10 * number > (session.menu.peek()?.count ?? 0);
      typed = { number: isWhole ? 0 : number, at, point };
      if (number === 0) goTo(session, 0);
      else if (session.menu.peek()?.more) await listNow(session, number);
      const menu = session.menu.peek();
      const index = menu?.moves.findIndex((move) => move.number === number) ?? -1;
      if (index >= 0) session.selected.value = index;
      return isWhole ? menu?.moves[index] : undefined;
    };
    take(session, choose);
  };

  return (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const { key, target, currentTarget: view } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") return session.stop();
    if (target instanceof Element && target.closest("input, form")) return;
    const focus = (selector: string) => () => view.querySelector<HTMLElement>(selector)?.focus();
    const selected = () => session.menu.peek()?.moves[session.selected.peek()];
    const actions: Record<string, () => unknown> = {
      arrowleft: () => shift(session, "back"),
      backspace: () => shift(session, "back"),
      arrowright: () => shift(session, "forward"),
      r: () => (event.shiftKey ? askToWalk(session) : walk(session, 1)),
      g: () => askToSearch(session),
      d: () => session.command({ search: {} }),
      p: () => selected() && type(`preview ${selected()?.number}`),
      e: () => type("expand"),
      s: () => {
        session.partner.value = { index: session.partner.peek().index + 1 };
      },
      m: focus(".sim-moves .list"),
      t: focus("[aria-label='Paths tried']"),
      "/": focus(".sim-moves input"),
    };
    const digit = /^\d$/.test(key) && (() => onDigit(Number(key), event.timeStamp));
    const action = digit || actions[key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not run ahead of the model.
    if (!event.repeat || session.tasks.peek() === 0) action();
  };
}
