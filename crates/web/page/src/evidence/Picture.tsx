// A chart or a graph of evidence, to zoom, scroll and pick steps in.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { IconButton } from "../widgets/Button.tsx";
import { pinnedHeads } from "./heads.ts";
import { parsePicture } from "./svg.ts";
import "../picture.css";

interface Props {
  label: string;
  text: string;
  /** The index of the last row: a step, or the last state. */
  last: number;
  stepCount: number;
  selected: number;
  onSelect: (index: number) => void;
  onActivate: () => void;
}

const [LEAST_ZOOM, MOST_ZOOM, ZOOM_FACTOR] = [0.05, 6, 1.25];
/** A picture starts as wide as its box, but no smaller or larger than reads well. */
const [LEAST_FIT, MOST_FIT] = [0.6, 1.25];
const clamp = (value: number, least: number, most: number) =>
  Math.min(Math.max(value, least), most);

export function Picture({ label, text, last, stepCount, selected, onSelect, onActivate }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const svg = useMemo(() => parsePicture(text), [text]);
  const [zoom, setZoom] = useState<number>();
  const { width = 1, height = 1 } = svg?.viewBox.baseVal ?? {};
  const zoomBy = (factor: number) => {
    const now = (svg?.getBoundingClientRect().width ?? width) / width;
    setZoom(clamp(now * factor, LEAST_ZOOM, MOST_ZOOM));
  };

  useLayoutEffect(() => {
    const heads = svg && pinnedHeads(svg);
    if (svg) box.current?.replaceChildren(...(heads ? [heads, svg] : [svg]));
  }, [svg]);

  useLayoutEffect(() => {
    if (!svg || !box.current) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = box.current;
    const before = svg.getBoundingClientRect().width;
    const fit = `clamp(${width * LEAST_FIT}px, 100%, ${width * MOST_FIT}px)`;
    box.current.style.setProperty("--width", zoom ? `${width * zoom}px` : fit);
    svg.style.aspectRatio = `${width} / ${height}`;
    if (!zoom) return;
    // What was in the middle stays there.
    const growth = (width * zoom) / before;
    const centred = (offset: number, size: number) => (offset + size / 2) * growth - size / 2;
    box.current.scrollTo(centred(scrollLeft, clientWidth), centred(scrollTop, clientHeight));
  }, [svg, zoom, width, height]);

  useEffect(() => {
    const tag = selected === stepCount ? "[data-end]" : `[data-step="${selected + 1}"]`;
    const groups = [...(svg?.querySelectorAll(tag) ?? [])];
    for (const group of groups) group.classList.add("is-selected");
    (groups[0]?.querySelector("text") ?? groups[0])?.scrollIntoView({
      block: "nearest",
      inline: "nearest",
    });
    return () => {
      for (const group of groups) group.classList.remove("is-selected");
    };
  }, [svg, selected, stepCount]);

  const onClick = ({ target }: MouseEvent) => {
    const group = target instanceof Element ? target.closest("[data-step], [data-end]") : null;
    if (group) onSelect(Math.min(Number(group.getAttribute("data-step") ?? Infinity) - 1, last));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const go = (index: number) => () => onSelect(clamp(index, 0, last));
    const actions: Record<string, () => void> = {
      ArrowDown: go(selected + 1),
      ArrowUp: go(selected - 1),
      Home: go(0),
      End: go(last),
      Enter: onActivate,
      "+": () => zoomBy(ZOOM_FACTOR),
      "=": () => zoomBy(ZOOM_FACTOR),
      "-": () => zoomBy(1 / ZOOM_FACTOR),
      "0": () => setZoom(undefined),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -50, 50) / 200));
  };
  const onPointerMove = ({ buttons, pointerType, movementX, movementY }: PointerEvent) => {
    if (buttons === 1 && pointerType === "mouse") box.current?.scrollBy(-movementX, -movementY);
  };

  return (
    <div class="evidence-picture">
      <div
        ref={box}
        class={`evidence-canvas is-${label.toLowerCase()}`}
        role="application"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
        tabIndex={0}
        onClick={onClick}
        onDblClick={onActivate}
        onKeyDown={onKeyDown}
        onWheel={onWheel}
        onPointerMove={onPointerMove}
      />
      <div class="evidence-zoom">
        <IconButton icon="zoom-in" label="Zoom in" onClick={() => zoomBy(ZOOM_FACTOR)} />
        <IconButton icon="zoom-out" label="Zoom out" onClick={() => zoomBy(1 / ZOOM_FACTOR)} />
        <IconButton icon="fit" label="Fit the width" onClick={() => setZoom(undefined)} />
      </div>
    </div>
  );
}
