// What the toolbar, the keys and the pointer ask of a graph.

import { batch } from "@preact/signals";
import { boxOf, plus, projection } from "./geometry.ts";
import { pulled, straightened } from "./handles.ts";
import { Keeper } from "./keeper.ts";
import { boxOfStates } from "./picture.ts";
import type { Camera, Point, Request, State, Style } from "./protocol.ts";
import { Search } from "./search.ts";
import { Selection } from "./selection.ts";
import { Session } from "./session.ts";
import { Sources } from "./sources.ts";
import { Stage } from "./stage.ts";

export class Graph {
  readonly session: Session;
  readonly selection: Selection;
  readonly search: Search;
  readonly stage: Stage;
  readonly keeper: Keeper;
  readonly sources: Sources;

  constructor(path: string, options: string[]) {
    this.session = new Session(path, options);
    this.selection = new Selection(this.session);
    this.search = new Search(this.session, this.selection);
    this.stage = new Stage(this.session, this.selection, this.search);
    this.keeper = new Keeper(this.session);
    this.sources = new Sources(this.session, this.selection);
  }

  /** Where a search starts: at the selected state, or else at the initial one. */
  private get origin(): number {
    return this.selection.state.value?.id ?? 0;
  }

  async unfold(state: State): Promise<void> {
    await this.session.ask({ do: "unfold", state: state.id }, "Unfolding");
    const arcs = this.session.picture.value?.outOf(state.id);
    this.stage.showOr(boxOfStates([state], arcs), boxOfStates([state]));
  }

  async fold(state: State): Promise<void> {
    await this.session.ask({ do: "fold", state: state.id }, "Folding");
  }

  /** A graph that is shown whole is never folded by a mere double click. */
  toggle(state: State): void {
    if (state.beyond > 0) void this.unfold(state);
    else if (state.isUnfolded && !this.session.status.value?.isWhole) void this.fold(state);
  }

  around(state: State): Promise<void> {
    return this.layOut({ do: "around", state: state.id });
  }

  showAll(): Promise<void> {
    return this.layOut({ do: "whole" });
  }

  arrange(style: Style): Promise<void> {
    return this.layOut({ do: "arrange", style });
  }

  private async layOut(request: Request): Promise<void> {
    const { errors } = await this.session.ask(request, "Laying out");
    if (!errors?.length) this.stage.restart();
  }

  async revise(way: "undo" | "redo"): Promise<void> {
    const before = this.session.picture.value?.scene.style;
    await this.session.ask({ do: way }, "Drawing");
    if (before !== this.session.picture.value?.scene.style) this.stage.restart();
    else this.stage.recover();
  }

  trace(state: State): Promise<void> {
    return this.seek({ do: "trace", state: state.id });
  }

  goTo(number: number): Promise<void> {
    return this.seek({ do: "go", number });
  }

  findLabel(text: string): Promise<void> {
    return this.seek({ do: "find", state: this.origin, text });
  }

  findDeadlock(): Promise<void> {
    return this.seek({ do: "deadlock", state: this.origin });
  }

  private async seek(request: Request): Promise<void> {
    const { found, trace } = await this.session.ask(request, "Searching");
    const picture = this.session.picture.value;
    const state = picture?.state(found);
    if (!picture || !state) return;
    this.stage.pointing(() => this.selection.select(state.id));
    const arcs = trace?.steps.flatMap((step) => picture.arc(step) ?? []) ?? [];
    this.stage.showOr(boxOfStates([state], arcs), boxOfStates([state]));
  }

  /** The next match in the picture. With none there, the rest of the model is searched. */
  findNext(by: 1 | -1): void {
    const { text, matches, count, number } = this.search;
    const isPart = this.session.status.value?.isWhole === false;
    if (isPart && number !== undefined && !matches.value?.states[0]) void this.goTo(number);
    else if (count.value > 0) this.search.next(by);
    else if (isPart && text.value.trim()) void this.findLabel(text.value.trim());
  }

  /** Moves the chosen handle, or else the selected state. It goes on from an edit in the making. */
  nudge(shift: Point): void {
    const { state, arc, handle } = this.selection;
    const [sketch, grip] = [this.session.sketch.value, handle.value];
    if (arc.value && grip) {
      const bend = sketch?.do === "bend" ? sketch.bends[grip.index] : undefined;
      const to = plus((sketch?.do === "label" ? sketch.to : bend) ?? grip.at, shift);
      this.session.begin(pulled(arc.value, grip, to), true);
      this.selection.hold(grip);
      this.stage.keepInSight(to);
    } else if (state.value) {
      const isSame = sketch?.do === "move" && sketch.state === state.value.id;
      const to = plus(isSame ? sketch.to : state.value.at, shift);
      this.session.begin({ do: "move", state: state.value.id, to }, true);
      this.stage.keepInSight(to);
    }
  }

  straighten(): void {
    const { arc, handle } = this.selection;
    if (!arc.value) return;
    void this.session.ask(straightened(arc.value, handle.value), "Drawing");
    this.selection.hold(undefined);
  }

  /** By degrees, about the middle of the graph. */
  turn([across, down]: Point, isByKeys: boolean): void {
    const [picture, sketch] = [this.session.picture.value, this.session.sketch.value];
    const before = sketch?.do === "turn" ? sketch.camera : picture?.scene.camera;
    if (!picture || !before) return;
    const camera: Camera = { yaw: (before.yaw + across) % 360, pitch: (before.pitch + down) % 360 };
    const places = picture.scene.states.flatMap((state) => (state.place ? [state.place] : []));
    const [left, top, right, bottom] = boxOf(places.map(([x, y]) => [x, y]));
    const [near, , far] = boxOf(places.map(([, , z]) => [z, 0]));
    const seen = (it: Camera) =>
      projection(it)([(left + right) / 2, (top + bottom) / 2, (near + far) / 2]);
    batch(() => {
      this.stage.pan(plus([0, 0], plus(seen(before), seen(camera), -1), this.stage.view.value.k));
      this.session.begin({ do: "turn", camera }, isByKeys);
    });
  }
}
