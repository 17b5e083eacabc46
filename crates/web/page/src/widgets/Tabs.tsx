// A strip of tabs. The arrows move along it, and Delete closes a tab that can be closed.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "./Icon.tsx";
import { stepped } from "./stepping.ts";
import "./tabs.css";

export interface TabHead<Id> {
  id: Id;
  title: string;
  icon?: IconName;
  hint?: string;
  isDirty?: boolean;
}

interface StripProps<Id> {
  label: string;
  tabs: readonly TabHead<Id>[];
  selected: Id | undefined;
  onSelect: (id: Id) => void;
  onClose?: (id: Id) => void;
}

export function TabStrip<Id extends string>(props: StripProps<Id>) {
  const { tabs, selected, onSelect, onClose } = props;
  const strip = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = strip.current;
    const head = box?.querySelector<HTMLElement>("[aria-selected=true]");
    if (!box || !head) return;
    if (box.contains(document.activeElement)) head.focus();
    // It is called at once, and again when a pane beside this one takes room.
    const observer = new ResizeObserver(() => {
      const [start, end] = [head.offsetLeft, head.offsetLeft + head.offsetWidth];
      box.scrollLeft = Math.min(start, Math.max(box.scrollLeft, end - box.clientWidth));
    });
    observer.observe(box);
    return () => observer.disconnect();
  }, [selected]);

  const onKeyDown = (event: KeyboardEvent, id: Id, index: number) => {
    const next = tabs[stepped(event.key, ["ArrowLeft", "ArrowRight"], index, tabs.length) ?? -1];
    if (next) onSelect(next.id);
    else if (event.key === "Delete") onClose?.(id);
    else return;
    event.preventDefault();
  };
  const onClick = ({ target }: MouseEvent, id: Id) =>
    target instanceof Element && target.closest(".tab-close") ? onClose?.(id) : onSelect(id);

  return (
    <div
      class="tabs"
      role="tablist"
      aria-label={props.label}
      ref={strip}
      onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
    >
      {tabs.map(({ id, title, icon, hint, isDirty }, index) => (
        <div
          key={id}
          class={isDirty ? "tab dirty" : "tab"}
          role="tab"
          title={hint}
          aria-label={isDirty ? `${title} (unsaved)` : title}
          aria-selected={id === selected}
          tabIndex={id === selected ? 0 : -1}
          onClick={(event) => onClick(event, id)}
          onAuxClick={(event) => event.button === 1 && onClose?.(id)}
          onKeyDown={(event) => onKeyDown(event, id, index)}
        >
          {icon && <Icon name={icon} />}
          <span class="clipped">{title}</span>
          {onClose && (
            <span class="tab-close" title="Close">
              <Icon name="close" />
            </span>
          )}
        </div>
      ))}
    </div>
  );
}

/** The children are the panel of the selected tab. */
export function Tabs<Id extends string>({
  children,
  ...strip
}: StripProps<Id> & { children?: ComponentChildren }) {
  const title = strip.tabs.find(({ id }) => id === strip.selected)?.title;
  return (
    <>
      <TabStrip {...strip} />
      <div class="tab-panel" role="tabpanel" aria-label={title}>
        {children}
      </div>
    </>
  );
}
