// The errors and warnings of the open files and their imports, with those of this file first.

import { useSignal } from "@preact/signals";
import type { Diagnostic } from "vscode-languageserver-types";
import { nameOf } from "../files/paths.ts";
import { goTo } from "../shell/source.ts";
import { Icon } from "../widgets/Icon.tsx";
import { List } from "../widgets/List.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { isError, textOf } from "./assistance.ts";
import { findings } from "./language-server.ts";

export interface Problem {
  file: string;
  diagnostic: Diagnostic;
}

const ROW_HEIGHT = 44;
const MOST_ROWS = 3.5;

export function problemsFor(path: string): Problem[] {
  const rank = ({ file, diagnostic }: Problem) =>
    (file === path ? 0 : 2) + (isError(diagnostic) ? 0 : 1);
  return [...findings.value]
    .flatMap(([file, { diagnostics }]) => diagnostics.map((diagnostic) => ({ file, diagnostic })))
    .sort((a, b) => rank(a) - rank(b));
}

export function summaryOf(problems: Problem[], path: string): string {
  if (problems.length === 0) return "No problems";
  const errors = problems.filter(({ diagnostic }) => isError(diagnostic)).length;
  const counted = (count: number, noun: string) =>
    count ? `${count} ${noun}${count > 1 ? "s" : ""}` : [];
  const counts = [counted(errors, "error"), counted(problems.length - errors, "warning")];
  return counts.flat().join(", ") + (problems[0]?.file === path ? "" : " in other files");
}

export function Problems({ problems }: { problems: Problem[] }) {
  const selected = useSignal(-1);
  const height = `${Math.min(problems.length, MOST_ROWS) * ROW_HEIGHT + 9}px`;
  return (
    <div class="problems" style={{ height }}>
      <List
        label="Problems"
        items={problems}
        rowHeight={ROW_HEIGHT}
        selected={Math.min(selected.value, problems.length - 1)}
        onSelect={(index) => {
          selected.value = index;
        }}
        onActivate={({ file, diagnostic }) => goTo(file, diagnostic.range.start)}
        activatesOnClick
      >
        {row}
      </List>
    </div>
  );
}

function row({ file, diagnostic }: Problem) {
  const [message = "", ...notes] = textOf(diagnostic).split("\n");
  const { line, character } = diagnostic.range.start;
  const place = `${nameOf(file)}:${line + 1}:${character + 1}`;
  return (
    <>
      <Icon name={isError(diagnostic) ? "error" : "warning"} />
      <div class="spacer clipped" title={textOf(diagnostic)}>
        <div class="clipped">
          <Prose text={message} />
        </div>
        <div class="clipped muted">
          {place}
          {notes.map((note) => (
            <Prose key={note} text={` · ${note}`} />
          ))}
        </div>
      </div>
    </>
  );
}
