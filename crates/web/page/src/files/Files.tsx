// The tree of the folder's files.

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { isDirty } from "../editor/documents.ts";
import { tree } from "../server/files.ts";
import { describeKeys } from "../shell/commands.ts";
import { filesAwaitFocus, isNarrow, toggleFiles } from "../shell/panes.ts";
import { IconButton } from "../widgets/Button.tsx";
import { Icon } from "../widgets/Icon.tsx";
import { List } from "../widgets/List.tsx";
import { showMenu } from "../widgets/Menu.tsx";
import { attempt } from "../widgets/toasts.tsx";
import { menuOf, newFile, newFolder, remove, rename } from "./actions.tsx";
import { iconOf } from "./kinds.ts";
import { openFile } from "./open.ts";
import { folderOf, nameOf } from "./paths.ts";
import { filter, type Row, rows, selectedPath, toggleFolder } from "./rows.ts";
import "./files.css";

describeKeys("Files", [
  ["↑ ↓ ← →", "Move in the tree; fold and unfold"],
  ["Enter", "Open"],
  ["Space", "Open, and stay in the tree"],
  ["Shift+F10", "Show the file's operations"],
  ["F2", "Rename"],
  ["Delete", "Delete"],
  ["A letter", "Filter"],
]);

function activate({ path, isFolder }: Row, focus = true): void {
  if (isFolder) toggleFolder(path);
  else openFile(path, { focus });
}

export function Files() {
  const pane = useRef<HTMLElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const items = rows.value;
  const selected = items.findIndex(({ path }) => path === selectedPath.value);
  const row = items[selected];
  const folder = row?.isFolder ? row.path : folderOf(row?.path ?? "");
  const focusTree = () => pane.current?.querySelector<HTMLElement>(".list")?.focus();
  useLayoutEffect(() => {
    if (filesAwaitFocus.value) focusTree();
    filesAwaitFocus.value = false;
  }, [filesAwaitFocus.value]);
  // An effect runs once the rows are painted. Benchmarks read this mark.
  useEffect(() => {
    if (tree.value) performance.mark("usable");
  }, [tree.value === undefined]);

  const onTreeKey = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (/^\S$/.test(event.key)) return field.current?.focus();
    if (event.key === "Escape" && isNarrow.value) toggleFiles();
    else if (row && event.key === "F2") attempt(() => rename(row.path));
    else if (row && event.key === "Delete") attempt(() => remove(row.path));
    else if (row && event.key === " ") activate(row, false);
    else return;
    event.preventDefault();
  };
  const onFilterKey = (event: KeyboardEvent) => {
    const first = rows.value.find(({ isFolder }) => !isFolder || !filter.value);
    if (!first || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    selectedPath.value = first.path;
    if (event.key === "Enter") activate(first);
    else focusTree();
  };

  return (
    <nav class="files" aria-label="Files" ref={pane}>
      <div class="files-bar">
        <input
          class="input"
          type="search"
          aria-label="Filter the files"
          placeholder="Filter"
          spellcheck={false}
          ref={field}
          onInput={(event) => {
            filter.value = event.currentTarget.value;
          }}
          onKeyDown={onFilterKey}
        />
        <IconButton icon="new-file" label="New file" onClick={() => newFile(folder)} />
        <IconButton icon="new-folder" label="New folder" onClick={() => newFolder(folder)} />
      </div>
      {tree.value && items.length === 0 && (
        <p class="files-note">{filter.value ? "No file matches." : "This folder is empty."}</p>
      )}
      <List
        label="Files"
        items={items}
        keyOf={({ path }) => path}
        selected={selected}
        onSelect={(index) => {
          selectedPath.value = items[index]?.path;
        }}
        onActivate={(item) => activate(item)}
        activatesOnClick
        onKeyDown={onTreeKey}
        onMenu={(item, anchor) => showMenu(menuOf(item), anchor)}
        tree={{
          levelOf: ({ level }) => level,
          isExpanded: ({ isExpanded }) => isExpanded,
          onToggle: ({ path }) => toggleFolder(path),
        }}
      >
        {(item) => <FileRow row={item} />}
      </List>
      {tree.value?.isCut && (
        <p class="notice warn">There are too many files to list. Some are left out.</p>
      )}
    </nav>
  );
}

function FileRow({ row }: { row: Row }) {
  const onMore = (event: MouseEvent & { currentTarget: Element }) => {
    event.stopPropagation();
    selectedPath.value = row.path;
    showMenu(menuOf(row), event.currentTarget);
  };
  return (
    <>
      <Icon name={row.isFolder ? "folder" : iconOf(row.path)} />
      <span class="spacer clipped" title={row.path}>
        {nameOf(row.path)}
      </span>
      {isDirty(row.path) && <span class="files-dirty" />}
      {/* The keyboard has the tree's own way to this menu. */}
      <span class="files-more" aria-hidden="true" title="Operations" onClick={onMore}>
        <Icon name="more" />
      </span>
    </>
  );
}
