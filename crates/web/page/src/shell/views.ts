// The two groups of tabs. Files are in the main one; what is made of them is at its side, so that
// a step can always be shown beside its source.

import { batch, computed, effect, signal } from "@preact/signals";
import { type ComponentChildren, type ComponentType, createContext, h } from "preact";
import { useContext } from "preact/hooks";
import type { Workbench } from "../server/connection.ts";
import type { IconName } from "../widgets/Icon.tsx";
import { recall, remember } from "./memory.ts";

/** Props are JSON, as they are kept for a reload. */
export interface View<Props> {
  kind: string;
  icon: IconName | ((props: Props) => IconName);
  title: (props: Props) => string;
  /** There is one tab for each key. */
  key: (props: Props) => string;
  load: () => Promise<ComponentType<Props>>;
  /** It opens over the whole width, until source is revealed. */
  isWide?: boolean;
  /** The side, if none is named. */
  group?: Group;
  /** The file that the tab stands for. */
  path?: (props: Props) => string;
  isDirty?: (props: Props) => boolean;
  /** Lets go of what the tab holds, unless the user would rather keep it open. */
  release?: (props: Props) => Promise<boolean>;
}

export interface Tab {
  id: string;
  kind: string;
  props: unknown;
  group: Group;
  icon: IconName;
  path?: string;
  title: () => string;
  isDirty: () => boolean;
  release: () => Promise<boolean>;
  load: () => Promise<void>;
  /** Nothing until it is loaded. */
  content: () => ComponentChildren;
}

export class Group {
  readonly tabs = signal<Tab[]>([]);
  /** The ids of the tabs that have been shown, the latest last. */
  readonly visits = signal<string[]>([]);
  readonly shown = computed(() =>
    this.tabs.value.find(({ id }) => id === this.visits.value.at(-1)),
  );

  constructor(readonly label: string) {}

  show(id: string): void {
    const visits = this.visits.peek();
    if (visits.at(-1) !== id) this.visits.value = [...visits.filter((other) => other !== id), id];
  }

  /** In the place of the tab `replaced`, if that is open. */
  put(tab: Tab, replaced = tab.id): void {
    const tabs = this.tabs.peek();
    const index = tabs.findIndex(({ id }) => id === replaced);
    batch(() => {
      this.tabs.value = index < 0 ? [...tabs, tab] : tabs.with(index, tab);
      this.visits.value = this.visits.peek().map((id) => (id === replaced ? tab.id : id));
    });
  }

  remove(gone: string): void {
    batch(() => {
      this.tabs.value = this.tabs.value.filter(({ id }) => id !== gone);
      this.visits.value = this.visits.value.filter((id) => id !== gone);
      const last = this.tabs.value.at(-1);
      if (last && this.visits.value.length === 0) this.show(last.id);
    });
  }
}

export const main = new Group("Open files");
export const side = new Group("Results and views");
/** Whether the side covers the main group. */
export const isSideWide = signal(false);
/** The tab that is to take the focus, as soon as it can. */
export const awaitingFocus = signal<string | undefined>(undefined);
export const currentFile = computed(() => main.shown.value?.path);

const makers = new Map<string, (props: never) => Tab>();

export interface Opening {
  focus?: boolean;
}

/** The answer opens the view, or brings it forward with new props. */
export function defineView<Props extends object>(view: View<Props>) {
  const component = signal<ComponentType<Props> | undefined>(undefined);
  const tabOf = (props: Props): Tab => ({
    id: `${view.kind} ${view.key(props)}`,
    kind: view.kind,
    props,
    group: view.group ?? side,
    icon: typeof view.icon === "string" ? view.icon : view.icon(props),
    path: view.path?.(props),
    title: () => view.title(props),
    isDirty: () => view.isDirty?.(props) ?? false,
    release: async () => view.release?.(props) ?? true,
    load: async () => {
      component.value = await view.load();
    },
    content: () => component.value && h(component.value, props),
  });
  makers.set(view.kind, tabOf);
  const open = (props: Props, { focus = true }: Opening = {}) =>
    batch(() => {
      const tab = tabOf(props);
      tab.group.put(tab);
      tab.group.show(tab.id);
      isSideWide.value = view.isWide ?? false;
      if (focus) awaitingFocus.value = tab.id;
    });
  return Object.assign(open, { tabOf });
}

export function focusGroup(group: Group): void {
  if (group === main) isSideWide.value = false;
  awaitingFocus.value = group.shown.value?.id;
}

export function toggleSideWidth(): void {
  isSideWide.value = !isSideWide.value;
  focusGroup(side);
}

export async function closeTab(tab: Tab): Promise<void> {
  if (!(await tab.release())) return;
  tab.group.remove(tab.id);
  if (tab.group === side) isSideWide.value = false;
  focusGroup(tab.group.shown.value ? tab.group : main);
}

export const TabContext = createContext({ isShown: true, close: () => {} });

export function useTab(): { isShown: boolean; close: () => void } {
  return useContext(TabContext);
}

interface Kept {
  /** Each kind's props are of the type that it wrote. */
  tabs: { kind: string; props: never; isShown: boolean }[];
  isSideWide: boolean;
  scratch: string;
}

/** Opens the tabs that this folder had, and keeps them from now on. */
export function restoreTabs({ root, scratch }: Workbench): void {
  const key = `tabs ${root}`;
  const kept = recall<Kept>(key);
  for (const { kind, props, isShown } of kept?.tabs ?? []) {
    // What was in an earlier server's scratch folder has gone with it.
    if (kept?.scratch !== scratch && JSON.stringify(props).includes(`${kept?.scratch}/`)) continue;
    const tab = makers.get(kind)?.(props);
    tab?.group.put(tab);
    if (isShown) tab?.group.show(tab.id);
  }
  for (const { tabs, shown, visits } of [main, side]) {
    if (!shown.value) visits.value = tabs.value.slice(-1).map(({ id }) => id);
  }
  isSideWide.value = side.shown.value !== undefined && kept?.isSideWide === true;
  effect(() => {
    const tabs = [...main.tabs.value, ...side.tabs.value].map(({ id, kind, props, group }) => ({
      kind,
      props,
      isShown: id === group.shown.value?.id,
    }));
    remember(key, { tabs, isSideWide: isSideWide.value, scratch });
  });
}
