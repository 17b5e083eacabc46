// A group of tabs. A view is loaded when it is first shown, and lives on while it is hidden.

import { useSignal, useSignalEffect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useErrorBoundary, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../widgets/Button.tsx";
import { Icon } from "../widgets/Icon.tsx";
import { TabStrip } from "../widgets/Tabs.tsx";
import { attempt, messageOf } from "../widgets/toasts.tsx";
import { awaitingFocus, closeTab, type Group, type Tab, TabContext } from "./views.ts";

export function TabGroup(props: {
  group: Group;
  look: string;
  empty?: ComponentChildren;
  /** Controls at the end of the strip. */
  children?: ComponentChildren;
}) {
  const { group } = props;
  const tabs = group.tabs.value;
  const close = (id: string) => {
    const tab = tabs.find((other) => other.id === id);
    if (tab) attempt(() => closeTab(tab));
  };
  const heads = tabs.map((tab) => ({
    id: tab.id,
    icon: tab.icon,
    title: tab.title(),
    hint: tab.path,
    isDirty: tab.isDirty(),
  }));
  return (
    <section class={`group ${props.look}`} aria-label={group.label}>
      <div class="group-bar" hidden={tabs.length === 0}>
        <TabStrip
          label={group.label}
          tabs={heads}
          selected={group.shown.value?.id}
          onSelect={(id) => group.show(id)}
          onClose={close}
        />
        {props.children}
      </div>
      {tabs.length === 0 && props.empty}
      {tabs
        .filter(({ id }) => group.visits.value.includes(id))
        .map((tab) => (
          <Panel key={tab.id} tab={tab} isShown={tab === group.shown.value} />
        ))}
    </section>
  );
}

function Panel({ tab, isShown }: { tab: Tab; isShown: boolean }) {
  const panel = useRef<HTMLDivElement>(null);
  const context = useMemo(() => ({ isShown, close: () => closeTab(tab) }), [isShown, tab]);
  useSignalEffect(() => {
    if (awaitingFocus.value !== tab.id) return;
    // The panes that this opening shows are rendered by then.
    setTimeout(() => {
      if (awaitingFocus.peek() !== tab.id || !panel.current) return;
      awaitingFocus.value = undefined;
      focusWithin(panel.current);
    });
  });
  return (
    <div
      class="view"
      role="tabpanel"
      aria-label={tab.title()}
      hidden={!isShown}
      tabIndex={-1}
      ref={panel}
    >
      <TabContext.Provider value={context}>
        <Guarded>
          <Loaded tab={tab} />
        </Guarded>
      </TabContext.Provider>
    </div>
  );
}

/** The panel holds the focus until its view has a better place for it. */
function focusWithin(panel: HTMLElement): void {
  const handOver = () => {
    if (document.activeElement !== panel) return;
    const targets = [...panel.querySelectorAll<HTMLElement>("[data-autofocus]")];
    targets.find((target) => target.offsetParent)?.focus({ preventScroll: true });
  };
  const observer = new MutationObserver(handOver);
  observer.observe(panel, { childList: true, subtree: true });
  panel.addEventListener("blur", () => observer.disconnect(), { once: true });
  panel.focus();
  handOver();
}

function Loaded({ tab }: { tab: Tab }) {
  const failure = useSignal<unknown>(undefined);
  useLayoutEffect(() => {
    tab.load().catch((error) => {
      failure.value = error;
    });
  }, []);
  if (failure.value) throw failure.value;
  return <>{tab.content() ?? <Waiting />}</>;
}

export function Waiting() {
  return (
    <div class="empty waiting">
      <span class="spinner" role="progressbar" aria-label="Loading" />
    </div>
  );
}

/** An error in the children costs only them. */
export function Guarded({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary((caught) => reportError(caught));
  if (!error) return <>{children}</>;
  return (
    <div class="empty" role="alert">
      <Icon name="warning" />
      <p>This view has failed: {messageOf(error)}. Your unsaved text is safe.</p>
      <Button onClick={retry}>Try again</Button>
    </div>
  );
}
