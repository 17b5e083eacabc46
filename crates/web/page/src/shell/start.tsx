// Puts the frame on the page, and gives it its commands.

import { effect } from "@preact/signals";
import { render } from "preact";
import { greeted, workbench } from "../server/connection.ts";
import { attempt } from "../widgets/toasts.tsx";
import { addCommand, listenForShortcuts } from "./commands.ts";
import { Frame } from "./Frame.tsx";
import { showPalette } from "./Palette.tsx";
import { openHelp, openWelcome } from "./pages.ts";
import { cyclePanes, focusedGroup, focusFiles, toggleFiles } from "./panes.ts";
import { toggleScheme } from "./scheme.ts";
import {
  closeTab,
  focusGroup,
  isSideWide,
  main,
  restoreTabs,
  side,
  toggleSideWidth,
} from "./views.ts";

function cycleTabs(by: number): void {
  const group = focusedGroup();
  const tabs = group.tabs.value;
  const next = tabs.at(
    (tabs.findIndex(({ id }) => id === group.shown.value?.id) + by) % tabs.length,
  );
  if (next) group.show(next.id);
  focusGroup(group);
}

function closeShownTab(): Promise<void> | undefined {
  const tab = focusedGroup().shown.value;
  return tab && closeTab(tab);
}

async function closeOtherTabs(): Promise<void> {
  const group = focusedGroup();
  const kept = group.shown.value;
  for (const tab of group.tabs.value) if (tab !== kept) await closeTab(tab);
}

function addFrameCommands(): void {
  const isEnabled = () => side.shown.value !== undefined;
  const commands = [
    { title: "Find a file or a command", keys: "Mod-k", run: showPalette },
    { title: "Go to the files", keys: "Alt-1", run: focusFiles },
    { title: "Go to the editor", keys: "Alt-2", run: () => focusGroup(main) },
    { title: "Go to the side pane", keys: "Alt-3", run: () => focusGroup(side), isEnabled },
    { title: "Go to the next pane", keys: "F6", run: cyclePanes },
    { title: "Go to the next tab", keys: "Alt-PageDown", run: () => cycleTabs(1) },
    { title: "Go to the previous tab", keys: "Alt-PageUp", run: () => cycleTabs(-1) },
    { title: "Close the tab", keys: "Alt-w", run: closeShownTab },
    { title: "Close the other tabs", run: closeOtherTabs },
    { title: "Show or hide the files", keys: "Mod-b", run: toggleFiles },
    { title: "Widen or narrow the side pane", keys: "Alt-m", run: toggleSideWidth, isEnabled },
    { title: "Switch between light and dark", run: toggleScheme },
    { title: "Start from an example", run: () => openWelcome({}) },
    { title: "Show the keys", keys: "F1", run: () => openHelp({}) },
  ];
  commands.forEach(addCommand);
}

/** Every view must be defined by now, so that its tabs can be restored. */
export async function start(): Promise<void> {
  addFrameCommands();
  listenForShortcuts();
  render(<Frame />, document.body);
  await attempt(async () => restoreTabs(await greeted));
  if (main.tabs.value.length === 0) {
    const welcome = openWelcome.tabOf({});
    main.put(welcome);
    main.show(welcome.id);
  }
  focusGroup(isSideWide.value ? side : main);
  effect(() => {
    const tab = main.shown.value;
    const file = tab?.path && `${tab.isDirty() ? "• " : ""}${tab.title()}`;
    document.title = [file, workbench.value?.name, "karri"].filter(Boolean).join(" – ");
  });
}
