// Indents LNT as it is typed, from the lines above alone. Other languages keep the last indentation.

import { indentOnInput, indentService, indentUnit } from "@codemirror/language";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { kindOf } from "../files/kinds.ts";

/** As `karri fmt` indents. */
const INDENT = "   ";
/** A block that starts further up is not looked for. */
const MOST_LINES = 500;

const OPENS =
  /(\b(?<!\bend +)(is|in|loop|alt|select|par|then|else|disrupt|by)|->|^\s*(\[\]|\|\|?))\s*$/;
const CLOSES = /^\s*(end\b|else\b|elsif\b|\[\]|\|\|?)/;
const BRANCH = /^\s*(\[\]|\|\|?)/;
const JUST_CLOSED = /^\s*(end |else|elsif |\[\]|\|\|?)$/;

const depthOf = (line: string) => line.length - line.trimStart().length;

/** The code before that offset, nearest line first, without comments and blank lines. */
function linesBefore(text: Text, offset: number): string[] {
  const first = text.line(Math.max(1, text.lineAt(offset).number - MOST_LINES));
  const lines = text.sliceString(first.from, offset).split("\n").reverse();
  return lines.map((line) => line.replace(/--.*/, "")).filter((line) => line.trim());
}

/** Nothing leaves it to the editor, which keeps the indentation as it is. */
function depthAfter([last = "", ...earlier]: string[], line: string): number | null {
  if (last.startsWith("\t")) return null;
  // What a module holds is not indented.
  const opens = OPENS.test(last) && !/^module\b/.test(last);
  if (!CLOSES.test(line)) return opens ? depthOf(last) + INDENT.length : null;
  if (opens || BRANCH.test(last)) return depthOf(last);
  return depthOf(earlier.find((other) => depthOf(other) < depthOf(last)) ?? "");
}

export function indentation(path: string): Extension {
  if (kindOf(path).name !== "LNT") return indentUnit.of(INDENT);
  return [
    indentUnit.of(INDENT),
    indentService.of((context, offset) =>
      depthAfter(linesBefore(context.state.doc, offset), context.textAfterPos(offset)),
    ),
    EditorState.languageData.of(() => [{ indentOnInput: JUST_CLOSED }]),
    indentOnInput(),
  ];
}
