// The page: a bar on top, then the files, the main group of tabs, and the one at its side.

import { useEffect, useRef } from "preact/hooks";
import { downloadUnsaved, hasUnsaved } from "../editor/documents.ts";
import { Files } from "../files/Files.tsx";
import { connection, workbench } from "../server/connection.ts";
import { Button, IconButton } from "../widgets/Button.tsx";
import { OpenDialogs } from "../widgets/dialogs.tsx";
import { Icon } from "../widgets/Icon.tsx";
import { OpenMenu } from "../widgets/Menu.tsx";
import { Split } from "../widgets/Split.tsx";
import { Toasts } from "../widgets/toasts.tsx";
import { spelled } from "./commands.ts";
import { showPalette } from "./Palette.tsx";
import { openHelp, openWelcome } from "./pages.ts";
import { isNarrow, showsFiles, shutDrawer, toggleFiles } from "./panes.ts";
import { scheme, toggleScheme } from "./scheme.ts";
import { Guarded, TabGroup } from "./TabGroup.tsx";
import { isSideWide, main, side, toggleSideWidth } from "./views.ts";
import "./frame.css";

export function Frame() {
  return (
    <div class={isNarrow.value ? "frame narrow" : "frame"}>
      <TopBar />
      <LostServer />
      <Split
        name="files"
        label="Width of the files"
        direction="row"
        share={0.165}
        hidden={showsFiles.value ? undefined : "first"}
      >
        <Guarded>
          <Files />
        </Guarded>
        <Groups />
      </Split>
      <OpenMenu />
      <OpenDialogs />
      <Toasts />
    </div>
  );
}

function TopBar() {
  const isDark = scheme.value === "dark";
  return (
    <header class="top-bar">
      <IconButton
        icon="sidebar"
        label="Show or hide the files"
        aria-expanded={showsFiles.value}
        onClick={toggleFiles}
      />
      <h1>karri</h1>
      <span class="top-folder clipped muted" title={workbench.value?.root}>
        {workbench.value?.name}
      </span>
      <Button class="top-search" icon="search" onClick={showPalette}>
        <span class="clipped">Find a file or a command</span>
        <kbd>{spelled("Mod-k")}</kbd>
      </Button>
      <span class="top-end">
        <IconButton icon="home" label="Welcome and examples" onClick={() => openWelcome({})} />
        <IconButton
          icon={isDark ? "sun" : "moon"}
          label={isDark ? "Switch to light" : "Switch to dark"}
          onClick={toggleScheme}
        />
        <IconButton icon="help" label="Show the keys" onClick={() => openHelp({})} />
      </span>
    </header>
  );
}

function LostServer() {
  if (connection.value !== "lost") return null;
  return (
    <div class="notice bad" role="alert">
      <Icon name="warning" />
      <span class="spacer">
        The server does not answer. This page keeps trying, and keeps your unsaved text. If you have
        started <code>karri ui</code> again, open the new address that it printed.
      </span>
      {hasUnsaved() && (
        <Button icon="download" onClick={downloadUnsaved}>
          Download the unsaved text
        </Button>
      )}
    </div>
  );
}

function Groups() {
  const hasSide = side.tabs.value.length > 0;
  const isWide = hasSide && isSideWide.value;
  return (
    <main class="groups" onFocusIn={shutDrawer}>
      <Split
        name="groups"
        label="Share of the editor"
        direction={isNarrow.value ? "column" : "row"}
        share={isNarrow.value ? 0.4 : 0.48}
        hidden={isWide ? "first" : hasSide ? undefined : "second"}
      >
        <TabGroup group={main} look="main" empty={workbench.value && <NoFile />} />
        <TabGroup group={side} look="side">
          <IconButton
            icon={isWide ? "narrow" : "widen"}
            label={isWide ? "Show the editor too" : "Cover the editor"}
            onClick={toggleSideWidth}
          />
        </TabGroup>
      </Split>
    </main>
  );
}

function NoFile() {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) box.current?.querySelector("button")?.focus();
  }, []);
  return (
    <div class="empty" ref={box}>
      <Icon name="file" />
      <p>No file is open.</p>
      <Button onClick={() => openWelcome({})}>Start from an example</Button>
    </div>
  );
}
