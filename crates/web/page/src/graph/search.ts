// The states and transitions of the picture that a text names.

import { computed, signal } from "@preact/signals";
import { type Arc, stepOf } from "./picture.ts";
import type { State } from "./protocol.ts";
import type { Selection } from "./selection.ts";
import type { Session } from "./session.ts";

export class Search {
  readonly text = signal("");
  private readonly session: Session;
  private readonly selection: Selection;

  private readonly sought = computed(() => this.text.value.trim().toLowerCase());
  private readonly isMatch = (label: string) => label.toLowerCase().includes(this.sought.value);

  /** The state of that name, then the transitions whose labels hold the text, in either case. */
  readonly matches = computed((): { states: State[]; arcs: Arc[] } | undefined => {
    const [picture, text] = [this.session.picture.value, this.sought.value];
    if (!picture || !text) return undefined;
    const labels = new Set(picture.scene.labels.filter((it) => it.texts.some(this.isMatch)));
    return {
      states: picture.scene.states.filter((state) => state.name === text),
      arcs: picture.arcs.filter((arc) => labels.has(arc.label)),
    };
  });
  readonly count = computed(() => {
    const matches = this.matches.value;
    return matches ? matches.states.length + matches.arcs.length : 0;
  });
  /** The index of the match that is selected, or -1. */
  readonly position = computed(() => {
    const { states = [], arcs = [] } = this.matches.value ?? {};
    const [state, arc] = [this.selection.state.value, this.selection.arc.value];
    if (!arc) return state ? states.indexOf(state) : -1;
    return arcs.includes(arc) ? states.length + arcs.indexOf(arc) : -1;
  });

  constructor(session: Session, selection: Selection) {
    this.session = session;
    this.selection = selection;
  }

  /** The number of a state, if that is what the text is. */
  get number(): number | undefined {
    const text = this.text.value.trim();
    return /^\d{1,10}$/.test(text) && Number(text) < 2 ** 32 ? Number(text) : undefined;
  }

  next(by: 1 | -1): void {
    const { states = [], arcs = [] } = this.matches.value ?? {};
    const [count, position] = [this.count.value, this.position.value];
    const index = (position < 0 ? Math.min(by, 0) + count : position + by + count) % count;
    const arc = arcs[index - states.length];
    if (arc) this.selection.select(arc.source.id, stepOf(arc, arc.label.texts.find(this.isMatch)));
    else if (states[index]) this.selection.select(states[index].id);
  }
}
