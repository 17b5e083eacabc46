// What is lit in the source: where each process waits, and the actions of one move.

import type { Place } from "../shell/source.ts";
import { type Move, nameOfProcess, type Point, type Quote } from "./protocol.ts";

export function placeOf({ file, line, column, end_line, end_column }: Quote): Place[] {
  return file && line ? [{ file, line, column, endLine: end_line, endColumn: end_column }] : [];
}

/**
 * The move's actions are the only strong ones, and without a move all are. The editor shows the first
 * place, which is that of the `leading` action, or process.
 */
export function litPlaces(point: Point | undefined, move: Move | undefined, leading: number) {
  const places = new Map<string, Place>();
  const add = (quote: Quote, name: string, isFaint: boolean) => {
    for (const place of placeOf(quote)) {
      const key = JSON.stringify([place.file, place.line, place.column, name]);
      if (!places.has(key)) places.set(key, { ...place, note: name, isFaint });
    }
  };
  const turned = <Item>(items: Item[] = []) => {
    const first = leading % items.length;
    return [...items.slice(first), ...items.slice(0, first)];
  };
  for (const actor of turned(move?.actions)) add(actor, nameOfProcess(actor), false);
  for (const part of turned(point?.behaviour?.filter(({ unit }) => unit !== undefined))) {
    for (const it of part.offers ?? [part]) add(it, nameOfProcess(part), move !== undefined);
  }
  return [...places.values()];
}
