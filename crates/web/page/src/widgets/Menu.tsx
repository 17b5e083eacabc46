// The one menu that can be open, and the button that opens one.

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, type ButtonKind, IconButton } from "./Button.tsx";
import { Icon, type IconName } from "./Icon.tsx";
import { stepped } from "./stepping.ts";
import { attempt } from "./toasts.tsx";
import "./overlays.css";

export interface Action {
  title: string;
  run: () => unknown;
  icon?: IconName;
  hint?: string;
  isDisabled?: boolean;
}

/** A dash is a separator. */
export type MenuItem = Action | "-";
export type Anchor = Element | { x: number; y: number };

const MARGIN = 4;
const open = signal<{ items: MenuItem[]; anchor: Anchor; opener: Element | null } | undefined>();

export function showMenu(items: MenuItem[], anchor: Anchor): void {
  open.value = { items, anchor, opener: document.activeElement };
}

function closeMenu(): void {
  const opener = open.value?.opener;
  open.value = undefined;
  if (opener instanceof HTMLElement) opener.focus();
}

export function MenuButton(props: {
  label: string;
  icon?: IconName;
  kind?: ButtonKind;
  isIconOnly?: boolean;
  items: () => MenuItem[];
}) {
  const { label, icon, kind = "quiet" } = props;
  const shared = {
    "aria-haspopup": "menu",
    onClick: (event: { currentTarget: Element }) => showMenu(props.items(), event.currentTarget),
  } as const;
  if (props.isIconOnly) return <IconButton icon={icon ?? "more"} label={label} {...shared} />;
  return (
    <Button icon={icon} kind={kind} {...shared}>
      {label}
      <Icon name="chevron-down" />
    </Button>
  );
}

function place(menu: HTMLElement, anchor: Anchor): void {
  const box = anchor instanceof Element ? anchor.getBoundingClientRect() : undefined;
  const { x, y } = anchor instanceof Element ? { x: box?.left, y: box?.bottom } : anchor;
  const within = (wanted = 0, room: number) => `${Math.max(MARGIN, Math.min(wanted, room))}px`;
  menu.style.left = within(x, innerWidth - menu.offsetWidth - MARGIN);
  menu.style.top = within(y, innerHeight - menu.offsetHeight - MARGIN);
}

function choicesOf(menu: HTMLElement): HTMLElement[] {
  return [...menu.querySelectorAll<HTMLElement>("button:enabled")];
}

function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const choices = choicesOf(event.currentTarget);
  const index = choices.findIndex((choice) => choice.matches(":focus"));
  const next = stepped(event.key, ["ArrowUp", "ArrowDown"], index, choices.length);
  if (next !== undefined) choices[next]?.focus();
  else if (event.key === "Escape" || event.key === "Tab") closeMenu();
  else if (/^\S$/.test(event.key)) {
    const onwards = [...choices.slice(index + 1), ...choices];
    onwards.find((choice) => choice.textContent?.toLowerCase().startsWith(event.key))?.focus();
  } else return;
  event.preventDefault();
}

export function OpenMenu() {
  const menu = useRef<HTMLDivElement>(null);
  const shown = open.value;
  useLayoutEffect(() => {
    if (!shown || !menu.current) return;
    place(menu.current, shown.anchor);
    (choicesOf(menu.current)[0] ?? menu.current).focus();
  }, [shown]);
  if (!shown) return null;

  const choose = (action: Action) => {
    closeMenu();
    attempt(action.run);
  };
  return (
    <>
      <div class="menu-backdrop" onPointerDown={closeMenu} />
      <div class="menu" role="menu" tabIndex={-1} ref={menu} onKeyDown={onKeyDown}>
        {shown.items.map((item, index) =>
          item === "-" ? (
            <hr key={index} />
          ) : (
            <button
              key={index}
              type="button"
              role="menuitem"
              aria-label={item.title}
              aria-description={item.hint}
              disabled={item.isDisabled}
              onClick={() => choose(item)}
              onPointerMove={(event) => event.currentTarget.focus()}
            >
              {item.icon ? <Icon name={item.icon} /> : <span class="icon" />}
              <span>{item.title}</span>
              {item.hint && (
                <span class="menu-hint clipped" title={item.hint}>
                  {item.hint}
                </span>
              )}
            </button>
          ),
        )}
      </div>
    </>
  );
}
