// The tree of the paths tried. To select a node is to go there.

import { List } from "../widgets/List.tsx";
import { visit } from "./actions.ts";
import { Label } from "./Label.tsx";
import { leadsTo, type Paths, type Row } from "./paths.ts";
import type { Session } from "./session.ts";

const HEIGHT = 24;
const LANE = 14;
const ENDS = {
  deadlock: ["bad", "deadlock"],
  exit: ["good", "exit"],
  fault: ["warn", "run-time error"],
};

export function Tree({ session }: { session: Session }) {
  const { paths } = session.tried.value;
  const here = session.here.value;
  const select = (row: Row | undefined) => visit(session, row);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === "=" && here?.same_state != null) select(paths.nodes[here.same_state]);
  };
  return (
    <List
      label="Paths tried"
      items={paths.rows}
      keyOf={(row) => row.node}
      selected={(session.wanted.value ?? here)?.index ?? -1}
      onSelect={(index) => select(paths.rows[index])}
      onKeyDown={onKeyDown}
      rowHeight={HEIGHT}
    >
      {(row) => here && <Node paths={paths} row={row} here={here} />}
    </List>
  );
}

function Node({ paths, row, here }: { paths: Paths; row: Row; here: Row }) {
  const same = paths.nodes[row.same_state ?? -1];
  const sameName = same?.node ? `step ${same.steps}` : "the start";
  const [look, end] = row.end ? ENDS[row.end] : [];
  return (
    <span class={leadsTo(row, here) ? "sim-node" : "sim-node aside"} title={`Node ${row.node}`}>
      <Rails paths={paths} row={row} here={here} />
      <span class="sim-number">{row.node > 0 && row.kind !== "choice" && row.steps}</span>{" "}
      {row.node > 0 ? <Label step={row} /> : <span>start</span>}{" "}
      {end && <span class={`badge ${look}`}>{end}</span>}{" "}
      {same && (
        <span class="sim-same" title={`The same state as node ${same.node}; the = key goes there`}>
          same state as {sameName}
          {!leadsTo(same, row) && " of another path"}
        </span>
      )}{" "}
    </span>
  );
}

/** The lines that pass a row, and its dot. Those of the current path are lit. */
function Rails({ paths, row, here }: { paths: Paths; row: Row; here: Row }) {
  const [middle, lines] = [HEIGHT / 2, { plain: "", lit: "" }];
  const lane = (level: number) => (level + 0.5) * LANE;
  const draw = (isLit: boolean, line: string) => {
    lines[isLit ? "lit" : "plain"] += line;
  };
  const [x, isOnPath] = [lane(row.level), leadsTo(row, here)];
  if (row.head === row) draw(isOnPath, `M${x - LANE} 0Q${x - LANE} ${middle} ${x} ${middle}`);
  else if (row.node > 0) draw(isOnPath, `M${x} 0V${middle}`);
  if (row.children.length > 0) draw(isOnPath && row !== here, `M${x} ${middle}V${HEIGHT}`);
  for (let head = row.head; head; ) {
    const fork: Row | undefined = paths.parentOf(head);
    if (!fork) break;
    const isLit = leadsTo(fork, here) && here.index >= head.index + head.size;
    draw(isLit, `M${lane(fork.level)} 0V${HEIGHT}`);
    head = fork.head;
  }
  return (
    <svg class="sim-rails" width={(row.level + 1) * LANE} height={HEIGHT} aria-hidden="true">
      <path d={lines.plain} />
      <path d={lines.lit} class="lit" />
      <circle cx={x} cy={middle} r={row === here ? 5 : 3} class={isOnPath ? "lit" : undefined} />
    </svg>
  );
}
