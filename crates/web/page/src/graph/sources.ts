// From the selection to the source: the actions of a transition, or where a state's processes wait.

import { effect } from "@preact/signals";
import { folderOf } from "../files/paths.ts";
import { type Place, reveal } from "../shell/source.ts";
import { isSideWide } from "../shell/views.ts";
import { placeOf } from "../simulator/places.ts";
import { hasFocus } from "./open.ts";
import type { Actor } from "./protocol.ts";
import type { Selection } from "./selection.ts";
import type { Session } from "./session.ts";

export class Sources {
  /** Once it has been asked for, the source follows the selection for as long as it is in sight. */
  private isFollowing = false;

  constructor(
    private readonly session: Session,
    private readonly selection: Selection,
  ) {}

  /** Gives the way to stop. */
  follow(): () => void {
    const { step, details } = this.selection;
    return effect(() => {
      const subject = step.value ?? details.value;
      if (isSideWide.peek()) this.isFollowing = false;
      // Whoever saves the model in the editor keeps their cursor.
      if (subject && this.isFollowing && hasFocus()) queueMicrotask(() => this.light());
    });
  }

  async show(): Promise<void> {
    this.isFollowing = await this.light();
    if (!this.isFollowing) this.session.say("No line of source is known for this.");
  }

  showActors(actors: Actor[]): boolean {
    const places = actors.flatMap(({ name, place }): Place[] =>
      place ? placeOf(place).map((it) => ({ ...it, note: name })) : [],
    );
    reveal(places, { folder: folderOf(this.session.path) });
    return places.length > 0;
  }

  private async light(): Promise<boolean> {
    const { step, details } = this.selection;
    if (!step.value) return this.showActors(details.value?.units ?? []);
    const { actions = [] } = await this.session.ask({ do: "locate", step: step.value });
    return this.showActors(actions);
  }
}
