// The graph view: the tools, the canvas and, beside it, the details.

import "../core.ts";
import { useComputed, useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { folderOf } from "../files/paths.ts";
import { reveal } from "../shell/source.ts";
import { Button, IconButton } from "../widgets/Button.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { LEGIBLE } from "./brush.ts";
import { Graph } from "./graph.ts";
import { Inspector } from "./Inspector.tsx";
import { onCanvasKey, onViewKey } from "./keys.ts";
import { graphs, keyOf, type Subject } from "./open.ts";
import { listenToPointer } from "./pointer.ts";
import { Toolbar } from "./Toolbar.tsx";
import { counted, spoken } from "./words.ts";
import "./graph.css";

export function GraphView(subject: Subject) {
  const key = keyOf(subject);
  const graph = useMemo(() => new Graph(subject.path, subject.options), [key]);
  const canvas = useRef<HTMLCanvasElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const hasDetails = useSignal(true);
  const focusSearch = () => field.current?.select();

  useLayoutEffect(() => {
    if (!canvas.current) return;
    graphs.value = { ...graphs.value, [key]: graph };
    listenToPointer(canvas.current, graph);
    const stops = [
      graph.stage.attach(canvas.current),
      graph.selection.follow(),
      graph.sources.follow(),
      graph.keeper.start(),
    ];
    return () => {
      for (const stop of stops) stop();
      graphs.value = { ...graphs.value, [key]: undefined };
    };
  }, [graph]);

  return (
    <section
      class="graph-view"
      aria-label="Graph view"
      onKeyDown={(event) => onViewKey(event, graph, focusSearch)}
    >
      <Toolbar graph={graph} field={field} hasDetails={hasDetails} />
      <Notice graph={graph} />
      <div class="graph-body">
        <div class="graph-stage">
          {/* biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: a screen reader must pass it the keys */}
          <canvas
            ref={canvas}
            role="application"
            aria-label="Graph"
            aria-description="Home selects the initial state. Left and right choose a transition, down follows it. The help lists the other keys."
            tabIndex={0}
            data-autofocus
            onKeyDown={(event) => onCanvasKey(event, graph, focusSearch)}
          />
          <Task graph={graph} />
          <Controls graph={graph} />
        </div>
        {hasDetails.value && <Inspector graph={graph} />}
      </div>
      <Summary graph={graph} />
    </section>
  );
}

function Notice({ graph: { session } }: { graph: Graph }) {
  const notice = session.notice.value;
  if (!notice) return null;
  const { tone, message, help, action, file, line, column } = notice;
  const dismiss = () => {
    session.notice.value = undefined;
  };
  return (
    <div class={`notice graph-notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <span>
        <Prose text={message} />
        {help && (
          <small>
            <Prose text={help} />
          </small>
        )}
      </span>
      {file && line && (
        <Button
          icon="source"
          onClick={() => reveal({ file, line, column }, { folder: folderOf(session.path) })}
        >
          Line {line}
        </Button>
      )}
      {action && <Button onClick={action.run}>{action.title}</Button>}
      {session.picture.value && <IconButton icon="close" label="Dismiss" onClick={dismiss} />}
    </div>
  );
}

/** Its style hides it for a moment, as most tasks are over at once. */
function Task({ graph: { session } }: { graph: Graph }) {
  return session.task.value ? (
    <div class="graph-task">
      <span class="spinner" />
      {session.task.value}…<Button onClick={() => session.cancel()}>Cancel</Button>
    </div>
  ) : null;
}

function Controls({ graph: { session, stage } }: { graph: Graph }) {
  const toggleTurning = () => {
    stage.dragTurns.value = !stage.dragTurns.value;
  };
  return (
    <div class="graph-controls" hidden={!session.picture.value}>
      {session.picture.value?.scene.camera && (
        <IconButton
          icon="model"
          label="Turn by dragging"
          aria-pressed={stage.dragTurns.value}
          onClick={toggleTurning}
        />
      )}
      <IconButton icon="zoom-in" label="Zoom in" onClick={() => stage.magnify(1.4)} />
      <IconButton icon="zoom-out" label="Zoom out" onClick={() => stage.magnify(1 / 1.4)} />
      <IconButton icon="fit" label="Fit" onClick={() => stage.fit()} />
    </div>
  );
}

function Summary({ graph }: { graph: Graph }) {
  const { session, selection, stage } = graph;
  const [scene, status] = [session.picture.value?.scene, session.status.value];
  const speech = useComputed(() =>
    spoken(selection.state.value, selection.exits.value[selection.chosen.value]),
  );
  const hasTexts = useComputed(() => stage.view.value.k >= LEGIBLE).value;
  if (!scene || !status) return null;
  const { states, transitions, isWhole, mayShowAll } = status;
  const shown = counted(scene.states.length, "state");
  const steps = transitions === null ? "" : `, ${counted(transitions, "transition")}`;
  const larger = mayShowAll ? "a graph not yet explored" : "a graph too large to show whole";
  const all = states === null ? larger : counted(states, "state") + steps;
  return (
    <footer class="graph-summary">
      <span role="status" aria-label="Size">
        {isWhole ? all : `Showing ${shown} of ${all}`}
      </span>
      {!isWhole && mayShowAll && (
        <Button kind="quiet" onClick={() => graph.showAll()}>
          Show all
        </Button>
      )}
      {scene.states.some((state) => state.name.startsWith("*")) && (
        <span>
          Numbers with * are the view's own: those states are too deep to number as generate does.
        </span>
      )}
      {!hasTexts && <span class="graph-end">Zoom in to read the labels</span>}
      <span class="unseen" role="status" aria-label="Selection">
        {speech}
      </span>
    </footer>
  );
}
