// One field that finds any file, operation or command, or one of a given list.

import { useComputed, useSignal } from "@preact/signals";
import { iconOf } from "../files/kinds.ts";
import { openFile } from "../files/open.ts";
import { tree } from "../server/files.ts";
import { showDialog } from "../widgets/dialogs.tsx";
import { Icon } from "../widgets/Icon.tsx";
import { List } from "../widgets/List.tsx";
import type { Action } from "../widgets/Menu.tsx";
import { stepped } from "../widgets/stepping.ts";
import { enabledCommands, spelled } from "./commands.ts";
import { bestMatches } from "./matching.ts";
import { fileOperations } from "./operations.ts";
import { currentFile, main } from "./views.ts";
import "./palette.css";

export type Choice = Action & { keys?: string };

const ROW_HEIGHT = 30;
const MOST_ROWS = 12;

export function showPalette(): Promise<void> {
  const path = currentFile.value;
  const menu = (path && fileOperations.value?.menuOf(path)) || [];
  const operations = menu.filter((item): item is Action => item !== "-" && !item.isDisabled);
  const commands = enabledCommands();
  const files = () =>
    filesByRecency().map((file) => ({
      title: file,
      icon: iconOf(file),
      run: () => openFile(file),
    }));
  return pick("Find a file or a command", () => [...operations, ...files(), ...commands]);
}

/** The open ones come first, from the one that was seen last. */
function filesByRecency(): string[] {
  const pathOf = (visited: string) => main.tabs.value.find(({ id }) => id === visited)?.path ?? [];
  const all = (tree.value?.entries ?? []).flatMap(({ path, isFolder }) => (isFolder ? [] : path));
  return [...new Set([...main.visits.value.flatMap(pathOf).reverse(), ...all])];
}

/** Runs the one that the user picks, if any. The list follows the signals that it reads. */
export async function pick(label: string, choices: () => Choice[]): Promise<void> {
  const picked = await showDialog<Choice>(
    label,
    (answer) => <Palette label={label} choices={choices} onPick={answer} />,
    "palette",
  );
  await picked?.run();
}

function Palette(props: {
  label: string;
  choices: () => Choice[];
  onPick: (choice: Choice) => void;
}) {
  const query = useSignal("");
  const selected = useSignal(0);
  const choices = useComputed(props.choices);
  const found = useComputed(() => bestMatches(choices.value, ({ title }) => title, query.value));
  const count = found.value.length;
  const onKeyDown = (event: KeyboardEvent) => {
    const choice = found.value[selected.value];
    const next = stepped(event.key, ["ArrowUp", "ArrowDown"], selected.value, found.value.length);
    if (!choice || event.isComposing) return;
    if (event.key === "Enter") props.onPick(choice);
    else if (event.key.startsWith("Arrow") && next !== undefined) selected.value = next;
    else return;
    event.preventDefault();
  };
  return (
    <>
      <div class="palette-field">
        <Icon name="search" />
        <input
          role="combobox"
          aria-label={props.label}
          aria-expanded={count > 0}
          aria-controls="palette"
          aria-activedescendant={count > 0 ? `palette-${selected.value}` : undefined}
          placeholder={props.label}
          spellcheck={false}
          onInput={(event) => {
            query.value = event.currentTarget.value;
            selected.value = 0;
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <div class="palette-list" style={{ height: `${Math.min(count, MOST_ROWS) * ROW_HEIGHT}px` }}>
        <List
          id="palette"
          label="Matches"
          items={found.value}
          rowHeight={ROW_HEIGHT}
          selected={selected.value}
          onSelect={(index) => {
            selected.value = index;
          }}
          onActivate={props.onPick}
          activatesOnClick
        >
          {({ title, icon, hint, keys }) => (
            <>
              <Icon name={icon ?? "chevron-right"} />
              <span class="clipped">{title}</span>
              <span class="spacer clipped muted">{hint}</span>
              {keys && <kbd>{spelled(keys)}</kbd>}
            </>
          )}
        </List>
      </div>
      {count === 0 && <p class="empty">Nothing matches.</p>}
    </>
  );
}
