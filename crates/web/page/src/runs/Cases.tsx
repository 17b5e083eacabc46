// The formulas, matches or sides of a result, to pick the one whose evidence shows.

import type { Case } from "../evidence/cases.ts";
import { List } from "../widgets/List.tsx";
import { Mark } from "./Mark.tsx";

interface Props {
  cases: readonly Case[];
  selected: number;
  onSelect: (index: number) => void;
}

export function Cases({ cases, selected, onSelect }: Props) {
  return (
    <div class="runs-cases" style={{ "--rows": Math.min(cases.length, 5.5) }}>
      <List label="Answers" items={cases} selected={selected} onSelect={onSelect}>
        {({ name, outcome }) => (
          <span class="runs-row">
            {outcome && <Mark kind={outcome.kind} />}
            <span class="clipped code">{name}</span>
            <span class="muted">{outcome?.headline}</span>
          </span>
        )}
      </List>
    </div>
  );
}
