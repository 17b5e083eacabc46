// The current behaviour: its processes with their variables and offers, under their operators.

import { useSignal } from "@preact/signals";
import { nameOf } from "../files/paths.ts";
import { reveal } from "../shell/source.ts";
import { placeOf } from "./places.ts";
import { firstOf, nameOfProcess, type Part } from "./protocol.ts";
import type { Session } from "./session.ts";

/** So many parts are shown until all are asked for. */
const FIRST_PARTS = 60;
const DEEPEST = 8;
const MOST_GATES = 12;

export function Processes({ session }: { session: Session }) {
  const showsAll = useSignal(false);
  const point = session.point.value;
  if (!point) return null;
  const { behaviour = [], changed, more_offers, notes } = point;
  if (behaviour.length === 0) {
    return <p class="empty">{notes?.[0] && `The graph is in ${notes[0]}. It has no processes.`}</p>;
  }
  const move = session.pointedAt.value;
  const shown = showsAll.value ? behaviour : behaviour.slice(0, FIRST_PARTS);
  const showAll = () => {
    showsAll.value = true;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys must be able to scroll it
    <ul class="sim-behaviour" aria-label="Processes" tabIndex={0}>
      {shown.map((part, index) => (
        <li key={index} style={{ marginLeft: `${10 * Math.min(part.depth, DEEPEST)}px` }}>
          {part.process === undefined ? (
            <span class="sim-operator">{copies(part) + operator(part)}</span>
          ) : (
            <Process
              part={part}
              changed={changed?.[part.unit ?? -1] ?? []}
              moreOffers={more_offers[index] ?? 0}
              acts={move?.actions.some(({ unit }) => unit === part.unit) ?? false}
            />
          )}
        </li>
      ))}
      {shown.length < behaviour.length && (
        <li>
          <button type="button" class="sim-link" onClick={showAll}>
            Show {behaviour.length - shown.length} more
          </button>
        </li>
      )}
    </ul>
  );
}

const copies = (part: Part) => (part.copies > 1 ? `${part.copies} copies of ` : "");

function operator({ kind, gates }: Part): string {
  if (kind === "sequence") return "in sequence";
  if (kind === "disable") return "the first, until the second interrupts it";
  if (kind !== "parallel") return kind;
  if (gates?.length === 0) return "in parallel";
  return `in parallel, meeting on ${gates ? firstOf(gates, MOST_GATES).join(", ") : "all gates"}`;
}

function Process(props: {
  part: Part;
  changed: number[];
  moreOffers: number;
  /** In the move that is pointed at. */
  acts: boolean;
}) {
  const { part, changed, moreOffers } = props;
  const name = nameOfProcess(part);
  const places = placeOf(part).map((place) => ({ ...place, note: name }));
  const offers = [...new Set(part.offers?.map(({ label }) => label))];
  if (moreOffers > 0) offers.push(`${moreOffers} more`);
  return (
    <div class={props.acts ? "sim-process acts" : "sim-process"}>
      <div class="sim-process-head">
        <b>
          {part.kind === "sequel" && "then "}
          {copies(part) + name}
        </b>{" "}
        {part.kind === "stopped" && <span class="badge">stopped</span>}
        {part.variables?.map(({ name, value }, index) => {
          const Tag = changed.includes(index) ? "mark" : "span";
          const title = Tag === "mark" ? "Set by the last step" : undefined;
          return (
            <Tag key={index} class="sim-variable code" title={title}>
              {name} = {value}
            </Tag>
          );
        })}
        {places.length > 0 && (
          <button type="button" class="sim-link" title={part.text} onClick={() => reveal(places)}>
            {nameOf(part.file ?? "")}:{part.line}
          </button>
        )}
      </div>
      {offers.length > 0 && (
        <div class="sim-offers">
          offers
          {offers.map((offer) => (
            <span key={offer} class="code clipped" title={offer}>
              {offer}
            </span>
          ))}
        </div>
      )}
    </div>
  );
}
