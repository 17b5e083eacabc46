// Finds names by a few of their letters.

/** Lower is better: the start of a word, then within one, then scattered letters in order. */
function penaltyOf(name: string, word: string): number {
  const at = name.lastIndexOf(word);
  if (at >= 0) return /[\p{L}\d]/u.test(name[at - 1] ?? "") && !name.startsWith(word) ? 1 : 0;
  let next = 0;
  for (const letter of word) {
    next = name.indexOf(letter, next) + 1;
    if (next === 0) return Infinity;
  }
  return 4;
}

/** Those that match every word of the query, in any letter case, the best and shortest first. */
export function bestMatches<Item>(items: Item[], nameOf: (item: Item) => string, query: string) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return items;
  return items
    .map((item) => {
      const name = nameOf(item).toLowerCase();
      const penalty = words.reduce((sum, word) => sum + penaltyOf(name, word), 0);
      return { item, penalty, length: name.length };
    })
    .filter(({ penalty }) => penalty < Infinity)
    .sort((a, b) => a.penalty - b.penalty || a.length - b.length)
    .map(({ item }) => item);
}
