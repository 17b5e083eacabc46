// The source lines that meet in the move that is pointed at, which the editor may not show together.

import { nameOf } from "../files/paths.ts";
import { nameOfProcess } from "./protocol.ts";
import type { Session } from "./session.ts";

const [MOST_LISTED, MOST_IN_SIGHT] = [100, 4];

export function Partners({ session }: { session: Session }) {
  const actors = session.pointedAt.value?.actions.slice(0, MOST_LISTED) ?? [];
  if (!actors.some(({ file }) => file)) return null;
  // The same for every move, so that they stay still under the pointer.
  const moves = session.menu.value?.moves.slice(0, MOST_LISTED) ?? [];
  const lines = Math.min(MOST_IN_SIGHT, Math.max(...moves.map(({ actions }) => actions.length)));
  const show = (index: number) => {
    session.partner.value = { index };
  };
  return (
    <ul class="sim-partners" aria-label="Source of the move" style={{ height: `${lines}lh` }}>
      {actors.map((actor, index) => (
        <li key={index}>
          <b>{nameOfProcess(actor)}</b> <span class="code clipped">{actor.text}</span>{" "}
          <button type="button" class="sim-link" tabIndex={-1} onClick={() => show(index)}>
            {actor.file && `${nameOf(actor.file)}:${actor.line}`}
          </button>
        </li>
      ))}
    </ul>
  );
}
