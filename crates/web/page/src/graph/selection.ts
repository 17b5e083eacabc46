// The selected state, the transition chosen among its own, and walking from one to the next.

import { batch, computed, effect, signal } from "@preact/signals";
import { type Handle, handlesOf } from "./handles.ts";
import { type Arc, isSameStep, stepOf } from "./picture.ts";
import type { Details, NamedStep, State, Step } from "./protocol.ts";
import type { Session } from "./session.ts";

/** A way to go from the selected state. */
export interface Exit extends NamedStep {
  /** A transition that leads `beyond` is not drawn yet. */
  way: "out" | "beyond" | "in";
}

export class Selection {
  readonly id = signal<number | undefined>(undefined);
  readonly step = signal<Step | undefined>(undefined);
  private readonly held = signal<(Handle & { among: number }) | undefined>(undefined);
  private readonly session: Session;
  private readonly described = signal<Details | undefined>(undefined);
  /** The states that the walk has left. */
  private behind: number[] = [];

  readonly state = computed(() => this.session.picture.value?.state(this.id.value));
  readonly arc = computed(() => this.session.picture.value?.arc(this.step.value));
  readonly handles = computed(() => (this.arc.value ? handlesOf(this.arc.value) : []));
  /** The handle that the keys move. A new bend is still the one once it is drawn. */
  readonly handle = computed(() => {
    const [handles, held] = [this.handles.value, this.held.value];
    const kind = held?.kind === "new" && held.among < this.bends() ? "bend" : held?.kind;
    return handles.find((it) => it.kind === kind && it.index === held?.index) ?? handles[0];
  });
  readonly details = computed(() =>
    this.described.value?.id === this.state.value?.id ? this.described.value : undefined,
  );
  readonly exits = computed((): Exit[] => {
    const [picture, state] = [this.session.picture.value, this.state.value];
    if (!picture || !state) return [];
    const exit = (way: "out" | "in") => (arc: Arc) => {
      const { name } = way === "in" ? arc.source : arc.target;
      return arc.label.texts.map((text) => ({ ...stepOf(arc, text), way, name }));
    };
    const beyond = this.details.value?.beyond.filter((step) => !picture.arc(step)) ?? [];
    return [
      ...picture.outOf(state.id).flatMap(exit("out")),
      ...beyond.map((step): Exit => ({ ...step, way: "beyond" })),
      ...picture.into(state.id).flatMap(exit("in")),
    ];
  });
  /** The index of the chosen transition among those, or -1. */
  readonly chosen = computed(() =>
    this.exits.value.findIndex((exit) => isSameStep(exit, this.step.value)),
  );

  constructor(session: Session) {
    this.session = session;
  }

  /** Keeps the details up to date, and finds the state again by its name in a changed model. */
  follow(): () => void {
    const { session } = this;
    let [edition, name]: [number, string | undefined] = [session.edition.peek(), undefined];
    const wanted = computed(() => {
      const state = this.state.value;
      return state && `${session.edition.value} ${state.id} ${state.name} ${state.beyond}`;
    });
    return effect(() => {
      if (edition !== session.edition.value) {
        [edition, this.behind, this.described.value] = [session.edition.value, [], undefined];
        this.select(session.picture.peek()?.scene.states.find((it) => it.name === name)?.id);
      }
      const state = wanted.value ? this.state.peek() : undefined;
      name = state?.name;
      if (!state) return;
      void session.ask({ do: "describe", state: state.id }).then(({ details }) => {
        if (details) this.described.value = details;
      });
    });
  }

  select(id: number | undefined, step?: Step): void {
    this.session.send();
    batch(() => {
      [this.id.value, this.step.value, this.held.value] = [id, step, undefined];
    });
  }

  hold(handle: Handle | undefined): void {
    this.held.value = handle && { ...handle, among: this.bends() };
  }

  private bends(): number {
    return this.arc.value?.edge.bends.length ?? 0;
  }

  nextHandle(): void {
    this.session.send();
    const [handles, held] = [this.handles.value, this.handle.value];
    if (held) this.hold(handles[(handles.indexOf(held) + 1) % handles.length]);
  }

  /** Chooses another transition of the state, round the list. */
  turn(by: 1 | -1): void {
    const [exits, chosen] = [this.exits.value, this.chosen.value];
    this.select(
      this.id.value,
      exits.at(chosen < 0 ? Math.min(by, 0) : (chosen + by) % exits.length),
    );
  }

  /** Goes to the far end of a transition, which is drawn first if need be. */
  async take(exit: Exit | undefined): Promise<void> {
    if (!exit) return;
    if (exit.way === "beyond") await this.session.ask({ do: "take", step: exit }, "Unfolding");
    const [here, there] = exit.way === "in" ? [exit.to, exit.from] : [exit.from, exit.to];
    if (!this.session.picture.value?.state(there)) return;
    this.behind.push(here);
    this.select(there);
  }

  /** To where the walk came from, or else against the first transition that enters the state. */
  back(): void {
    const [picture, id] = [this.session.picture.value, this.id.value];
    if (!picture || id === undefined) return;
    const neighbours = picture.around(id).flatMap((arc): State[] => [arc.source, arc.target]);
    const last = this.behind.pop();
    const state = neighbours.find((it) => it.id === last) ?? picture.into(id)[0]?.source;
    if (state) this.select(state.id);
  }
}
