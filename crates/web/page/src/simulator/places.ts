// What is lit in the source: where each process waits, and the actions of one move.

import type { Place } from "../shell/source.ts";
import { type Move, nameOfProcess, type Point, type Quote } from "./protocol.ts";

export function placeOf({ file, line, column, end_line, end_column }: Quote): Place[] {
  return file && line ? [{ file, line, column, endLine: end_line, endColumn: end_column }] : [];
}

/** The move's actions come first, and are the only strong ones. Without a move, all are. */
export function litPlaces(point: Point | undefined, move: Move | undefined): Place[] {
  const places = new Map<string, Place>();
  const add = (quote: Quote, name: string, isFaint: boolean) => {
    for (const place of placeOf(quote)) {
      const key = JSON.stringify([place.file, place.line, place.column, name]);
      if (!places.has(key)) places.set(key, { ...place, note: name, isFaint });
    }
  };
  for (const actor of move?.actions ?? []) add(actor, nameOfProcess(actor), false);
  for (const part of point?.behaviour ?? []) {
    if (part.unit === undefined) continue;
    for (const it of part.offers ?? [part]) add(it, nameOfProcess(part), move !== undefined);
  }
  return [...places.values()];
}
