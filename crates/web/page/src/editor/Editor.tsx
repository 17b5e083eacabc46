// The text of a file, its problems, and a line of status.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { kindOf } from "../files/kinds.ts";
import { isOutside } from "../files/paths.ts";
import { spelled } from "../shell/commands.ts";
import { Button } from "../widgets/Button.tsx";
import { MenuButton } from "../widgets/Menu.tsx";
import { isError } from "./assistance.ts";
import type { Document } from "./document.ts";
import { editorMenu } from "./keys.ts";
import { LONGEST_SERVED, legend, restart, stoppage } from "./language-server.ts";
import { isChecked } from "./languages.ts";
import { mount } from "./mount.ts";
import { type Problem, Problems, problemsFor, summaryOf } from "./Problems.tsx";
import { saveAndWriteOn } from "./saving.tsx";
import "./editor.css";

export function Editor({ document }: { document: Document }) {
  const { path } = document;
  const host = useRef<HTMLDivElement>(null);
  const cursor = useSignal("1:1");
  const wantsProblems = useSignal<boolean | undefined>(undefined);
  useLayoutEffect(() => {
    if (!host.current) return;
    return mount(host.current, document, ({ doc, selection }) => {
      const line = doc.lineAt(selection.main.head);
      cursor.value = `${line.number}:${selection.main.head - line.from + 1}`;
    });
  }, [document]);
  const problems = isChecked(path) ? problemsFor(path) : [];
  const areElsewhere = problems[0]?.file !== path;
  const showsProblems = problems.length > 0 && (wantsProblems.value ?? !areElsewhere);
  const toggleProblems = () => {
    if (problems.length > 0) wantsProblems.value = !showsProblems;
  };
  return (
    <>
      <div class="editor" ref={host} />
      {showsProblems && <Problems problems={problems} />}
      <div class="editor-status">
        {isChecked(path) && (
          <Health
            document={document}
            problems={problems}
            isOpen={showsProblems}
            onToggle={toggleProblems}
          />
        )}
        <span class="spacer" />
        <span title="Line and column">{cursor}</span>
        <span>{kindOf(path).name}</span>
        <Saving document={document} />
        <MenuButton label="Editing" isIconOnly items={() => editorMenu(path)} />
      </div>
    </>
  );
}

function Health(props: {
  document: Document;
  problems: Problem[];
  isOpen: boolean;
  onToggle: () => void;
}) {
  const { problems, isOpen } = props;
  if (stoppage.value) {
    return (
      <Button kind="quiet" icon="warning" title={stoppage.value} onClick={restart}>
        Checking has stopped: start it again
      </Button>
    );
  }
  if (props.document.text.value.length > LONGEST_SERVED)
    return <span>Too long to check as you type</span>;
  if (!legend.value) return <span>Not checked yet</span>;
  const hasErrors = problems.some(({ diagnostic }) => isError(diagnostic));
  return (
    <Button
      kind="quiet"
      icon={hasErrors ? "error" : problems.length > 0 ? "warning" : "check"}
      aria-expanded={isOpen}
      onClick={props.onToggle}
    >
      <span aria-live="polite">{summaryOf(problems, props.document.path)}</span>
    </Button>
  );
}

function Saving({ document }: { document: Document }) {
  if (isOutside(document.path)) return <span>Read-only</span>;
  if (!document.isDirty.value) return <span>{document.conflict.value ? "Gone" : "Saved"}</span>;
  return (
    <Button
      kind="quiet"
      icon="save"
      title={spelled("Mod-s")}
      onClick={() => saveAndWriteOn(document)}
    >
      Save
    </Button>
  );
}
