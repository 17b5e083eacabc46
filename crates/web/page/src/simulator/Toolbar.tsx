// The buttons above the simulator, and where it stands.

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button, IconButton } from "../widgets/Button.tsx";
import { MenuButton, type MenuItem } from "../widgets/Menu.tsx";
import { askForOptions, askToSearch, askToWalk, goTo, shift, walk } from "./actions.ts";
import { fileItems } from "./files.ts";
import type { Session } from "./session.ts";

/** Shorter work shows no sign of waiting. */
const PATIENCE_MS = 300;

export function Toolbar(props: { session: Session; type: (line: string) => void }) {
  const { session } = props;
  const point = session.point.value;
  const goesOn = session.here.value?.children.length;
  const explore = (): MenuItem[] => {
    const move = session.menu.peek()?.moves[session.selected.peek()];
    return [
      { title: "10 random steps", icon: "random", run: () => walk(session, 10) },
      { title: "Random steps…", icon: "random", hint: "Shift+R", run: () => askToWalk(session) },
      "-",
      { title: "Go to a label…", icon: "search", hint: "G", run: () => askToSearch(session) },
      {
        title: "Go to the nearest deadlock",
        icon: "deadlock",
        hint: "D",
        run: () => session.command({ search: {} }),
      },
      "-",
      {
        title: "Preview the selected move",
        hint: "P",
        isDisabled: !move,
        run: () => props.type(`preview ${move?.number}`),
      },
      { title: "Expand the symbolic tree", hint: "E", run: () => props.type("expand") },
      "-",
      { title: "Options…", hint: "root, hiding, seed", run: () => askForOptions(session) },
    ];
  };
  return (
    <div class="toolbar sim-toolbar">
      <IconButton
        icon="restart"
        label="Back to the start"
        aria-disabled={!point?.node}
        onClick={() => goTo(session, 0)}
      />
      <IconButton
        icon="back"
        label="Step back"
        aria-disabled={!point?.node}
        onClick={() => shift(session, "back")}
      />
      <IconButton
        icon="forward"
        label="Step forward"
        aria-disabled={!goesOn}
        onClick={() => shift(session, "forward")}
      />
      <IconButton icon="random" label="Random step" onClick={() => walk(session, 1)} />
      <MenuButton label="Explore" items={explore} />
      <span class="spacer" />
      <Stop session={session} />
      <span class="muted sim-position" role="status" aria-label="Position">
        {point && (point.steps ? `Step ${point.steps.toLocaleString("en")}` : "At the start")}
        {!point && !session.failure.value && "Reading the model…"}
        {point?.end && <span class="unseen">, {point.end}</span>}
      </span>
      <MenuButton label="Save and load" icon="save" isIconOnly items={() => fileItems(session)} />
    </div>
  );
}

function Stop({ session }: { session: Session }) {
  const [isBusy, isLate] = [session.tasks.value > 0, useSignal(false)];
  useEffect(() => {
    isLate.value = false;
    if (!isBusy) return;
    const timer = setTimeout(() => {
      isLate.value = true;
    }, PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [isBusy]);
  if (!isBusy || !isLate.value) return null;
  return (
    <Button onClick={() => session.stop()}>
      <span class="spinner" />
      Stop
    </Button>
  );
}
