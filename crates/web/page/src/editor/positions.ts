// Between offsets in a text and the two ways in which karri names a place.

import type { ChangeSpec, Text } from "@codemirror/state";
import type { Position, Range, TextEdit } from "vscode-languageserver-types";

function lineOf(text: Text, number: number) {
  return text.line(Math.max(1, Math.min(number, text.lines)));
}

/** The language server counts from 0, in UTF-16. A place past the end is the end. */
export function offsetOf(text: Text, { line, character }: Position): number {
  if (line >= text.lines) return text.length;
  const { from, to } = lineOf(text, line + 1);
  return Math.min(to, from + character);
}

/** The commands count from 1, in characters. */
export function offsetOfColumn(text: Text, line: number, column: number): number {
  const { from, text: content } = lineOf(text, line);
  return from + [...content].slice(0, Math.max(0, column - 1)).join("").length;
}

export function positionOf(text: Text, offset: number): Position {
  const { number, from } = text.lineAt(offset);
  return { line: number - 1, character: offset - from };
}

export function spanOf(text: Text, { start, end }: Range): { from: number; to: number } {
  return { from: offsetOf(text, start), to: offsetOf(text, end) };
}

export function changesOf(text: Text, edits: TextEdit[]): ChangeSpec {
  return edits.map(({ range, newText }) => ({ ...spanOf(text, range), insert: newText }));
}

/** One change that spares what the two texts begin and end with, and so most cursors. */
export function difference(old: string, fresh: string): ChangeSpec {
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === fresh[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: fresh.slice(head, fresh.length - tail) };
}
