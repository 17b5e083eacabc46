// The label of a move or a step: its gate stands out, and a hidden one shows what it was.

import type { Labelled } from "./protocol.ts";

export function Label({ step: { label, unhidden, kind } }: { step: Labelled }) {
  const isHidden = kind === "hidden";
  const text = isHidden ? unhidden : label;
  const gate = /^[^\s!?(]*/.exec(text)?.[0] ?? "";
  return (
    <span class={`sim-label code clipped ${kind}`} title={label === unhidden ? label : unhidden}>
      {isHidden && label !== unhidden && (
        <>
          <span class="sim-tau">{label}</span>{" "}
        </>
      )}
      <b>{gate}</b>
      {text.slice(gate.length)}
      {!isHidden && label !== unhidden && <span class="muted"> ({unhidden})</span>}
    </span>
  );
}
