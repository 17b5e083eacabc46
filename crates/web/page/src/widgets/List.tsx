// A list or a tree of any length: only the rows in sight are in the page.
// The list itself holds the focus, and names its selected row to screen readers.

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon.tsx";
import type { Anchor } from "./Menu.tsx";
import "./list.css";

/** The items are the rows that show, each after its parent. */
export interface Nesting<Item> {
  /** From 0. */
  levelOf: (item: Item) => number;
  /** Nothing for a leaf. */
  isExpanded: (item: Item) => boolean | undefined;
  onToggle: (item: Item) => void;
}

export interface ListProps<Item> {
  label: string;
  items: readonly Item[];
  keyOf?: (item: Item, index: number) => string | number;
  /** An index, or -1. */
  selected: number;
  onSelect: (index: number) => void;
  /** On Enter or a double click. */
  onActivate?: (item: Item, index: number) => void;
  activatesOnClick?: boolean;
  /** Comes before the list's own keys, which `preventDefault` turns off. */
  onKeyDown?: (event: KeyboardEvent) => void;
  onMenu?: (item: Item, anchor: Anchor) => void;
  rowHeight?: number;
  tree?: Nesting<Item>;
  /** Its rows are `ID-INDEX`, for a field that keeps the focus and steers the list. */
  id?: string;
  /** Whether it takes the focus when its view does. */
  isFirstFocus?: boolean;
  children: (item: Item, index: number) => ComponentChildren;
}

const SPARE_ROWS = 8;
const INDENT = 14;

export function List<Item>(props: ListProps<Item>) {
  const { items, selected, tree, rowHeight = 26 } = props;
  const ownId = useId();
  const id = props.id ?? ownId;
  const list = useRef<HTMLDivElement>(null);
  const top = useSignal(0);
  const height = useSignal(innerHeight);

  const showSelected = useRef(() => {});
  showSelected.current = () => {
    if (!list.current?.clientHeight) return;
    const { scrollTop, clientHeight } = list.current;
    const start = selected * rowHeight;
    const wanted = Math.min(start, Math.max(scrollTop, start + rowHeight - clientHeight));
    if (selected >= 0) list.current.scrollTop = wanted;
    top.value = list.current.scrollTop;
  };
  useLayoutEffect(() => showSelected.current(), [selected]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      height.value = list.current?.clientHeight || height.value;
      showSelected.current();
    });
    if (list.current) observer.observe(list.current);
    return () => observer.disconnect();
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    props.onKeyDown?.(event);
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const item = items[selected];
    const asksMenu = event.key === "ContextMenu" || (event.key === "F10" && event.shiftKey);
    const next = destination(props, event.key, Math.floor(height.value / rowHeight) - 1);
    if (next !== undefined) {
      if (next !== selected && items.length > 0) props.onSelect(next);
    } else if (item === undefined) return;
    else if (event.key === "Enter" && props.onActivate) props.onActivate(item, selected);
    else if (asksMenu && props.onMenu) {
      props.onMenu(item, document.getElementById(`${id}-${selected}`) ?? { x: 0, y: 0 });
    } else return;
    event.preventDefault();
  };

  const count = Math.ceil(height.value / rowHeight) + 2 * SPARE_ROWS;
  const wanted = Math.floor(top.value / rowHeight) - SPARE_ROWS;
  const first = Math.max(0, Math.min(wanted, items.length - count));
  const indices = items.slice(first, first + count).map((_, offset) => first + offset);
  if (selected in items && !indices.includes(selected)) indices.push(selected);
  const attributes = {
    role: tree ? "tree" : "listbox",
    tabIndex: 0,
    "aria-label": props.label,
    "aria-activedescendant": selected in items ? `${id}-${selected}` : undefined,
    "data-autofocus": props.isFirstFocus || undefined,
    onKeyDown,
    onScroll: () => {
      top.value = list.current?.scrollTop ?? 0;
    },
  } as const;
  return (
    <div class="list" id={id} ref={list} {...attributes}>
      <div role="presentation" style={{ height: `${items.length * rowHeight}px` }}>
        {indices.map((index) => row(props, index, `${id}-${index}`, rowHeight))}
      </div>
    </div>
  );
}

/** The row that a key leads to. In a tree it may fold or unfold the selected one, and stay there. */
function destination<Item>(props: ListProps<Item>, key: string, page: number): number | undefined {
  const { items, selected, tree } = props;
  const moves: Record<string, number> = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -page,
    PageDown: page,
    Home: -Infinity,
    End: Infinity,
  };
  const moved = (by: number) => Math.max(0, Math.min(items.length - 1, selected + by));
  if (moves[key] !== undefined) return moved(moves[key]);

  const item = items[selected];
  if (!tree || item === undefined || (key !== "ArrowLeft" && key !== "ArrowRight")) return;
  const isExpanded = tree.isExpanded(item);
  if (isExpanded === (key === "ArrowLeft")) {
    tree.onToggle(item);
    return selected;
  }
  if (key === "ArrowRight") return moved(isExpanded ? 1 : 0);
  const level = tree.levelOf(item);
  const parent = items.findLastIndex((other, at) => at < selected && tree.levelOf(other) < level);
  return parent < 0 ? selected : parent;
}

function row<Item>(props: ListProps<Item>, index: number, id: string, height: number) {
  const { items, tree, onMenu } = props;
  const item = items[index];
  if (item === undefined) return null;
  const level = tree?.levelOf(item) ?? 0;
  const isExpanded = tree?.isExpanded(item);
  const onClick = ({ target, detail }: MouseEvent) => {
    const isOnArrow = target instanceof Element && target.closest(".list-arrow");
    if (isOnArrow && isExpanded !== undefined) return tree?.onToggle(item);
    props.onSelect(index);
    if (props.activatesOnClick || detail === 2) props.onActivate?.(item, index);
  };
  const onContextMenu = (event: MouseEvent) => {
    if (!onMenu) return;
    event.preventDefault();
    props.onSelect(index);
    onMenu(item, { x: event.clientX, y: event.clientY });
  };
  const place = tree
    ? ({ role: "treeitem", "aria-level": level + 1, "aria-expanded": isExpanded } as const)
    : ({ role: "option", "aria-posinset": index + 1, "aria-setsize": items.length } as const);
  const attributes = { "aria-selected": index === props.selected, onClick, onContextMenu };
  const style = { top: `${index * height}px`, height: `${height}px` };
  const key = props.keyOf?.(item, index) ?? index;
  return (
    <div key={key} id={id} class="list-row" style={style} {...place} {...attributes}>
      {tree && (
        <span class="list-arrow" style={{ marginLeft: `${level * INDENT}px` }}>
          {isExpanded !== undefined && (
            <Icon name={isExpanded ? "chevron-down" : "chevron-right"} />
          )}
        </span>
      )}
      {props.children(item, index)}
    </div>
  );
}
