// The current path as a sequence chart.

import type { Session } from "./session.ts";

export function Chart(_: { session: Session }) {
  return null;
}
