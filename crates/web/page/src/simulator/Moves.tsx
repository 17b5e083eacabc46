// The moves on offer.

import { useEffect, useMemo, useRef } from "preact/hooks";
import { Icon } from "../widgets/Icon.tsx";
import { List } from "../widgets/List.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { list, take } from "./actions.ts";
import { Label } from "./Label.tsx";
import { Messages } from "./Messages.tsx";
import { Partners } from "./Partners.tsx";
import { firstOf, type Move, nameOfProcess } from "./protocol.ts";
import type { Session } from "./session.ts";
import { ValueForm } from "./ValueForm.tsx";

/** How many partners of a move are named in its row. */
const MOST_NAMED = 8;
const GROWTH = 5;

export function Moves({ session }: { session: Session }) {
  const pane = useRef<HTMLElement>(null);
  const [menu, asking] = [session.menu.value, session.asking.value];
  const moves = menu?.moves ?? [];
  const twins = useMemo(() => repeatedLooks(moves), [menu]);
  const focusList = () => pane.current?.querySelector<HTMLElement>(".list")?.focus();
  const takeSelected = () =>
    take(session, () => session.menu.peek()?.moves[session.selected.peek()]);
  const select = (index: number) => {
    session.selected.value = index;
    session.hovered.value = undefined;
    session.partner.value = { index: 0 };
    if (session.asking.peek() !== moves[index]) session.asking.value = undefined;
  };
  // A click means the move that was seen, and Enter the one that is selected when its turn comes.
  const takeSeen = (move: Move) => {
    const point = session.point.peek();
    take(session, () => (point === session.point.peek() ? move : undefined));
  };
  const onListKey = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || session.tasks.peek() === 0) takeSelected();
  };
  const onFilterKey = (event: KeyboardEvent) => {
    if (!["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape" && session.filter.peek()) setFilter("");
    if (event.key === "Enter") takeSelected();
    focusList();
  };
  const setFilter = (text: string) => {
    session.filter.value = text;
    list(session);
  };
  const hover = ({ target }: PointerEvent) => {
    const row = target instanceof Element ? target.closest("[aria-posinset]") : null;
    session.hovered.value = row ? Number(row.ariaPosInSet) - 1 : undefined;
  };

  const listed = moves.length + (menu?.more ?? 0);
  return (
    <section class="sim-pane sim-moves" ref={pane} onPointerMove={hover} onPointerLeave={hover}>
      <header>
        <h3>Next moves</h3>
        {menu && (
          <span class="badge">{listed < menu.count ? `${listed} of ${menu.count}` : listed}</span>
        )}
        <span class="spacer" />
        <input
          class="input"
          aria-label="Filter the moves"
          placeholder="Filter  /"
          spellcheck={false}
          value={session.filter.value}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={onFilterKey}
        />
      </header>
      <Ending session={session} />
      <List
        label="Next moves"
        items={moves}
        selected={session.selected.value}
        onSelect={select}
        onActivate={takeSeen}
        onKeyDown={onListKey}
        activatesOnClick
        isFirstFocus
      >
        {(move, index) => (
          <>
            <Row move={move} hasTwin={twins.has(lookOf(move))} />
            {menu?.more && index === moves.length - 1 ? (
              <Rest session={session} count={moves.length} />
            ) : null}
          </>
        )}
      </List>
      {asking ? (
        <ValueForm key={asking} session={session} move={asking} onEnd={focusList} />
      ) : (
        <Partners session={session} />
      )}
    </section>
  );
}

/** Two moves that agree in this differ only in their places in the source. */
function lookOf({ unhidden, actions, chosen }: Move): string {
  return JSON.stringify([unhidden, actions.map(nameOfProcess), chosen]);
}

function repeatedLooks(moves: Move[]): Set<string> {
  const seen = new Set<string>();
  return new Set(moves.map(lookOf).filter((look) => seen.size === seen.add(look).size));
}

function Row({ move, hasTwin }: { move: Move; hasTwin: boolean }) {
  const names = firstOf(move.actions.map(nameOfProcess), MOST_NAMED);
  const chosen = move.chosen?.map(({ name, value }) => `${name} = ${value}`).join(", ");
  const lines = hasTwin ? move.actions.flatMap(({ line }) => line ?? []) : [];
  const where = lines.length > 0 && `line${lines.length > 1 ? "s" : ""} ${lines.join(", ")}`;
  const detail = move.error ?? [chosen && `with ${chosen}`, where].filter(Boolean).join(", ");
  return (
    <>
      <span class="sim-number">{move.number}</span> <Label step={move} />{" "}
      {detail && (
        <span class={`sim-detail clipped ${move.error ? "bad" : ""}`} title={detail}>
          {move.error ? <Prose text={detail} /> : detail}
        </span>
      )}{" "}
      <span class="sim-actors clipped" title={names.join(", ")}>
        {names.join(" · ")}
      </span>
    </>
  );
}

/** Once the last of the first moves is in sight, more are fetched. */
function Rest({ session, count }: { session: Session; count: number }) {
  useEffect(() => void list(session, GROWTH * count), [session.menu.peek()]);
  return null;
}

function Ending({ session }: { session: Session }) {
  const [point, menu] = [session.point.value, session.menu.value];
  if (!point) return null;
  if (!menu) return <Messages remarks={{ ...point, notes: [] }} />;
  if (menu.moves.length > 0) return null;
  if (menu.count > 0) return <p class="sim-ending muted">No move holds that text.</p>;
  const isExit = point.end === "exit";
  return (
    <p class={`sim-ending ${isExit ? "good" : "bad"}`}>
      <Icon name={isExit ? "check" : "deadlock"} />
      <span>
        <b>{isExit ? "The model has terminated." : "Deadlock: no move is possible."}</b> Go back
        with <kbd>←</kbd> to try another way.
      </span>
    </p>
  );
}
