// How the arrow keys move along a row or column of choices.

/** The index that `key` leads to from `index`, round the ends, if it is one that moves. */
export function stepped(
  key: string,
  [before, after]: [string, string],
  index: number,
  count: number,
): number | undefined {
  if (key === before) return (Math.max(index, 0) + count - 1) % count;
  if (key === after) return (index + 1) % count;
  if (key === "Home") return 0;
  if (key === "End") return count - 1;
  return undefined;
}
