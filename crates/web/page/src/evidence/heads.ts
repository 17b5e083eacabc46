// Keeps the heads of a chart's lifelines in sight while its steps scroll.

const PADDING = 4;

/**
 * Moves them into a strip that goes just before the chart, and covers the place that they left.
 * Both are as wide as `--width`. A picture without lifelines has none.
 */
export function pinnedHeads(chart: SVGSVGElement): HTMLElement | undefined {
  const head = chart.querySelector<SVGRectElement>("[data-lifeline] > rect");
  if (!head) return undefined;
  const { width } = chart.viewBox.baseVal;
  const top = head.y.baseVal.value - PADDING;
  const height = head.height.baseVal.value + 2 * PADDING;
  const picture = chart.cloneNode() as SVGSVGElement;
  picture.setAttribute("viewBox", `0 ${top} ${width} ${height}`);
  picture.setAttribute("height", `${height}`);
  picture.append(...chart.querySelectorAll("[data-lifeline] > :is(rect, text)"));
  const strip = Object.assign(document.createElement("div"), { className: "evidence-heads" });
  const scaled = (length: number) => `calc(var(--width) * ${length / width})`;
  strip.style.marginBlock = `${scaled(top)} ${scaled(-top - height)}`;
  strip.style.aspectRatio = `${width} / ${height}`;
  strip.append(picture);
  return strip;
}
