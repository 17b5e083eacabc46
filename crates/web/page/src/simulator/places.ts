// What is lit in the source: where each process waits, and the actions of one move.

import type { Place } from "../shell/source.ts";
import { firstOf, type Move, nameOfProcess, type Point, type Quote } from "./protocol.ts";

const MOST_NAMED = 4;

export function placeOf({ file, line, column, end_line, end_column }: Quote): Place[] {
  return file && line ? [{ file, line, column, endLine: end_line, endColumn: end_column }] : [];
}

/**
 * The move's actions are the only strong ones, and without a move all are. The editor shows the first
 * place, which is that of the `leading` action, or process.
 */
export function litPlaces(point: Point | undefined, move: Move | undefined, leading: number) {
  // Many processes may wait at one place, which is lit once, with all their names.
  const places = new Map<string, { place: Place; names: Set<string> }>();
  const add = (quote: Quote, name: string, isFaint: boolean) => {
    for (const place of placeOf(quote)) {
      const key = JSON.stringify([place.file, place.line, place.column]);
      const known = places.get(key) ?? { place: { ...place, isFaint }, names: new Set() };
      if (known.place.isFaint === isFaint) known.names.add(name);
      places.set(key, known);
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
  return [...places.values()].map(({ place, names }) => ({
    ...place,
    note: firstOf([...names], MOST_NAMED).join(", "),
  }));
}
