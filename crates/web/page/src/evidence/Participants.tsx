// The source lines of the selected step, or where each process waits in the last state.

import { nameOf } from "../files/paths.ts";
import { PlaceLink } from "../runs/Links.tsx";
import type { Actor, Place, Waiting } from "../runs/report.ts";
import type { Exhibit } from "./trail.ts";

const assignments = (variables: Record<string, string> = {}) =>
  Object.entries(variables)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");

function Line({
  name,
  place,
  text,
  remark,
}: {
  name: string;
  place: Place;
  text?: string;
  remark?: string;
}) {
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        <PlaceLink place={place}>{`${nameOf(place.file ?? "")}:${place.line}`}</PlaceLink>
      </td>
      <td>
        <code>{text}</code>
        {remark && <span class="evidence-remark muted code">{remark}</span>}
      </td>
    </tr>
  );
}

export function Participants({ actors }: { actors: Actor[] }) {
  return (
    <table>
      <tbody>
        {actors.map((actor, index) => (
          <Line
            key={index}
            name={actor.process}
            place={actor}
            text={actor.text ?? actor.label}
            remark={assignments(actor.changes)}
          />
        ))}
      </tbody>
    </table>
  );
}

export function LastState({ exhibit, waiting }: { exhibit?: Exhibit; waiting: Waiting[] }) {
  const { error, misfit } = exhibit ?? {};
  return (
    <table>
      <tbody>
        {error && <Line name="Error" place={error} text={error.message.replaceAll("`", "")} />}
        {misfit && (
          <Line name="Possible" place={{}} text={misfit.possible.join(", ") || "nothing"} />
        )}
        {waiting.map((it, index) => {
          const offers = it.offers?.map((offer) => offer.label).join(", ");
          const text = offers ? `waits for ${offers}` : it.stopped ? "has stopped" : it.text;
          return (
            <Line
              key={index}
              name={it.process}
              place={it}
              text={text}
              remark={assignments(it.variables)}
            />
          );
        })}
      </tbody>
    </table>
  );
}
