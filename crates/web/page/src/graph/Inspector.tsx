// Beside the canvas: the selected state, the trace, and all the states as a list.

import { useSignal, useSignalEffect } from "@preact/signals";
import { Button, IconButton } from "../widgets/Button.tsx";
import { List } from "../widgets/List.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { Tabs } from "../widgets/Tabs.tsx";
import type { Graph } from "./graph.ts";
import type { Actor, Details, State } from "./protocol.ts";
import { TracePanel } from "./TracePanel.tsx";
import { traitsOf } from "./words.ts";

export function Inspector({ graph }: { graph: Graph }) {
  const { session, selection } = graph;
  const tab = useSignal("state");
  useSignalEffect(() => {
    if (session.trace.value) tab.value = "trace";
    else if (tab.peek() === "trace") tab.value = "state";
  });
  const [trace, state] = [session.trace.value, selection.state.value];
  if (!session.picture.value) return null;
  const tabs = [
    { id: "state", title: "State" },
    { id: "states", title: "All shown" },
    ...(trace ? [{ id: "trace", title: "Trace" }] : []),
  ];
  const onSelect = (id: string) => {
    tab.value = id;
  };
  return (
    <aside class="graph-inspector" aria-label="Details">
      <Tabs label="Details" tabs={tabs} selected={tab.value} onSelect={onSelect}>
        {tab.value === "state" && (state ? <StatePanel graph={graph} state={state} /> : <Legend />)}
        {tab.value === "states" && <StateList graph={graph} />}
        {tab.value === "trace" && trace && <TracePanel graph={graph} trace={trace} />}
      </Tabs>
    </aside>
  );
}

function Traits({ state }: { state: State }) {
  return traitsOf(state).map(([text, tone]) => (
    <span key={text} class={`badge ${tone}`}>
      {text}
    </span>
  ));
}

function StatePanel({ graph, state }: { graph: Graph; state: State }) {
  const { selection } = graph;
  const [exits, details] = [selection.exits.value, selection.details.value];
  return (
    <>
      <header class="graph-heading">
        <h2>State {state.name}</h2>
        <Traits state={state} />
      </header>
      <div class="graph-actions">
        <Button
          icon="trace"
          title="A shortest trace from the initial state (T)"
          onClick={() => graph.trace(state)}
        >
          Trace to here
        </Button>
        <IconButton
          icon="add"
          label="Unfold"
          aria-disabled={state.beyond === 0}
          onClick={() => graph.unfold(state)}
        />
        <IconButton
          icon="remove"
          label="Fold"
          aria-disabled={!state.isUnfolded}
          onClick={() => graph.fold(state)}
        />
        <IconButton
          icon="narrow"
          label="Show only what follows"
          onClick={() => graph.around(state)}
        />
        {!!details?.units.length && (
          <IconButton icon="source" label="View the source" onClick={() => graph.sources.show()} />
        )}
      </div>
      {exits.length > 0 && (
        <div class="graph-exits" style={{ flexBasis: `${26 * Math.min(exits.length, 12) + 8}px` }}>
          <List
            label="Transitions"
            items={exits}
            selected={selection.chosen.value}
            onSelect={(index) => selection.select(state.id, exits[index])}
            onActivate={(exit) => selection.take(exit)}
          >
            {({ label, name, way }) => (
              <>
                <span class={`code clipped ${way === "out" ? "" : "muted"}`} title={label}>
                  {label}
                </span>{" "}
                <span class="graph-end muted">
                  {way === "in" ? "from" : "to"} {name}
                  {way === "beyond" && <span class="graph-folded"> (folded)</span>}
                </span>
              </>
            )}
          </List>
        </div>
      )}
      {details && <Units details={details} graph={graph} />}
    </>
  );
}

function Units({ details: { units, fault }, graph }: { details: Details; graph: Graph }) {
  if (units.length === 0 && !fault) return null;
  const link = (name: string, place: Actor["place"]) =>
    place?.line ? (
      <Button kind="quiet" onClick={() => graph.sources.showActors([{ name, place }])}>
        line {place.line}
      </Button>
    ) : null;
  return (
    <section class="graph-units" aria-label="Processes and variables">
      {fault && (
        <p class="notice warn">
          <span>
            <Prose text={fault.message} />
          </span>
          {link(fault.message, fault)}
        </p>
      )}
      {units.map(({ name, place, variables }, index) => (
        <div key={index}>
          <h3>
            <span class="clipped">{name}</span>
            {link(name, place)}
          </h3>
          {variables.map(([variable, value], row) => (
            <p key={row} class="code">
              <span class="muted">{variable} =</span> {value}
            </p>
          ))}
        </div>
      ))}
    </section>
  );
}

function StateList({ graph: { session, selection, stage } }: { graph: Graph }) {
  const states = session.picture.value?.scene.states ?? [];
  return (
    <List
      label="States"
      items={states}
      selected={states.findIndex((state) => state.id === selection.id.value)}
      onSelect={(index) => selection.select(states[index]?.id)}
      onActivate={() => stage.focus()}
    >
      {(state) => (
        <>
          State {state.name} <Traits state={state} />
        </>
      )}
    </List>
  );
}

function Legend() {
  const marks = {
    initial: "Initial state",
    deadlock: "Deadlock",
    ended: "Terminated",
    fault: "Run-time error",
    folded: "More to unfold",
    hidden: "Hidden step",
  };
  return (
    <div class="graph-legend muted">
      <p>
        Select a state to see its transitions and variables, or press <kbd>Home</kbd> and walk with
        the arrows. Drag a state to move it, and a transition to bend it.
      </p>
      <ul aria-label="Legend">
        {Object.entries(marks).map(([mark, title]) => (
          <li key={mark}>
            <span class={`graph-mark ${mark}`} />
            {title}
          </li>
        ))}
      </ul>
    </div>
  );
}
