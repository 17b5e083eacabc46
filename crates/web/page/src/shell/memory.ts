// What the browser keeps for the next load. Each of its tabs has its own copy, so that two do not
// spoil each other's; a new tab starts from what any wrote last.

/** A browser may forbid storage, and then throws at its mere mention. */
function stores(): Storage[] {
  try {
    return [sessionStorage, localStorage];
  } catch {
    return [];
  }
}

export function recall<Value>(key: string): Value | undefined {
  const text = stores().reduce<string | null>((found, store) => found ?? store.getItem(key), null);
  try {
    return JSON.parse(text ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Whether there was room for it. */
export function remember(key: string, value: unknown): boolean {
  const text = JSON.stringify(value);
  const kept = stores().filter((store) => {
    try {
      store.setItem(key, text);
      return true;
    } catch {
      store.removeItem(key);
      return false;
    }
  });
  return kept.length > 0;
}

/** What another tab has written since is left. */
export function forget(key: string): void {
  const [own, shared] = stores();
  if (shared?.getItem(key) === own?.getItem(key)) shared?.removeItem(key);
  own?.removeItem(key);
}
