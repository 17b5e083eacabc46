// Searching, the kind of layout, undoing, saving and exporting.

import type { Signal } from "@preact/signals";
import type { RefObject } from "preact";
import { Button, IconButton } from "../widgets/Button.tsx";
import { MenuButton, type MenuItem } from "../widgets/Menu.tsx";
import { exportMenu } from "./exports.ts";
import type { Graph } from "./graph.ts";
import type { Style } from "./protocol.ts";
import { counted } from "./words.ts";

const STYLES: [Style, title: string, hint: string][] = [
  ["layered", "Layered", "Each step goes down"],
  ["diamonds", "Diamonds", "Each independent action has its direction"],
  ["diamonds-3d", "Diamonds in 3D", "The same in space; drag to turn it"],
];

interface Props {
  graph: Graph;
  field: RefObject<HTMLInputElement | null>;
}

export function Toolbar({ graph, field, hasDetails }: Props & { hasDetails: Signal<boolean> }) {
  const { session, keeper } = graph;
  const [status, current] = [session.status.value, session.picture.value?.scene.style];
  const styles = (): MenuItem[] =>
    STYLES.map(([style, title, hint]) => ({
      title,
      hint,
      icon: style === current ? "check" : undefined,
      run: () => graph.arrange(style),
    }));
  const toggleDetails = () => {
    hasDetails.value = !hasDetails.value;
  };
  return (
    <fieldset class="toolbar graph-tools" aria-label="Graph tools" disabled={!status}>
      <SearchField graph={graph} field={field} />
      <span class="spacer" />
      <div class="graph-buttons">
        <MenuButton label="Layout" items={styles} />
        <IconButton
          icon="undo"
          label="Undo"
          aria-disabled={!status?.canUndo}
          onClick={() => graph.revise("undo")}
        />
        <IconButton
          icon="redo"
          label="Redo"
          aria-disabled={!status?.canRedo}
          onClick={() => graph.revise("redo")}
        />
        <Button
          icon="save"
          kind={keeper.isUnsaved.value ? "primary" : "plain"}
          title={`Save the layout as ${keeper.file}`}
          onClick={() => keeper.save()}
        >
          Save layout
        </Button>
        <MenuButton label="Export" items={() => exportMenu(session, "picture")} />
        <IconButton
          icon="list"
          label="Details"
          aria-pressed={hasDetails.value}
          onClick={toggleDetails}
        />
      </div>
    </fieldset>
  );
}

function SearchField({ graph, field }: Props) {
  const { search, stage, selection } = graph;
  const [text, count, position] = [
    search.text.value.trim(),
    search.count.value,
    search.position.value,
  ];
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter") graph.findNext(event.shiftKey ? -1 : 1);
    else if (event.key === "Escape") stage.focus();
    else return;
    event.preventDefault();
  };
  const further = (): MenuItem[] => {
    const { number } = search;
    const hint = `from ${selection.state.value ? `state ${selection.state.value.name}` : "the initial state"}`;
    return [
      { title: "Nearest deadlock", icon: "deadlock", hint, run: () => graph.findDeadlock() },
      {
        title: "Nearest transition with this label",
        icon: "search",
        hint,
        isDisabled: !text,
        run: () => graph.findLabel(text),
      },
      {
        title: "State with this number",
        icon: "forward",
        isDisabled: number === undefined,
        run: () => graph.goTo(number ?? 0),
      },
    ];
  };
  const isPart = graph.session.status.value?.isWhole === false;
  const none = isPart ? "Enter looks further" : "No match";
  return (
    <search class="graph-search">
      <input
        ref={field}
        class="input"
        type="search"
        aria-label="Search the graph"
        placeholder="Label or state number"
        spellcheck={false}
        value={search.text.value}
        onInput={(event) => {
          search.text.value = event.currentTarget.value;
        }}
        onKeyDown={onKeyDown}
      />
      <span class="muted" role="status" aria-label="Matches">
        {text &&
          (position >= 0
            ? `${position + 1} of ${count}`
            : count
              ? counted(count, "match", "matches")
              : none)}
      </span>
      <IconButton
        icon="chevron-up"
        label="Previous match"
        disabled={!count}
        onClick={() => search.next(-1)}
      />
      <IconButton
        icon="chevron-down"
        label="Next match"
        disabled={!count}
        onClick={() => search.next(1)}
      />
      <MenuButton label="Go to" items={further} />
    </search>
  );
}
