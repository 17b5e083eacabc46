// The parts of a report that lead somewhere: errors, written files, reasons and statements.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { nameOf } from "../files/paths.ts";
import type { Run, RunResult } from "../server/runs.ts";
import { Button } from "../widgets/Button.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { Copyable } from "./Copyable.tsx";
import { first } from "./fields.ts";
import { FileLink, PlaceLink } from "./Links.tsx";
import { Mark } from "./Mark.tsx";
import { type Message, type Report, reportOf, type Statement } from "./report.ts";
import { taskOf } from "./task.ts";
import { digits, plural, sizesOf } from "./units.ts";

const ROWS_AT_ONCE = 200;

/** A list that shows a few hundred rows at a time. */
export function Rows<T>(props: {
  label: string;
  items?: readonly T[];
  children: (item: T) => ComponentChildren;
}) {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  const { label, items = [] } = props;
  if (items.length === 0) return null;
  return (
    <ul class="runs-rows" aria-label={label}>
      {items.slice(0, count).map((item, index) => (
        <li key={index}>{props.children(item)}</li>
      ))}
      {items.length > count && (
        <li>
          <Button onClick={() => setCount(count + 5 * ROWS_AT_ONCE)}>
            Show more of the other {digits(items.length - count)}
          </Button>
        </li>
      )}
    </ul>
  );
}

/** Given a summary, it is shut at first, so that a long list does not push the verdicts away. */
function Folded({ summary, children }: { summary: string | false; children: ComponentChildren }) {
  if (!summary) return <>{children}</>;
  return (
    <details>
      <summary>{summary}</summary>
      {children}
    </details>
  );
}

export function Findings({ run, result }: { run: Run; result: RunResult }) {
  const report = reportOf(result);
  const [{ folder }, { written }] = [run.request, result];
  // A script repeats those of a property for each model that it checks.
  const warnings = [...new Map(report.warnings?.map((it) => [JSON.stringify(it), it])).values()];
  const message = (kind: string, tone: string) => (it: Message) => (
    <>
      <span class={`badge ${tone}`}>{kind}</span>
      <span>
        <PlaceLink place={it} folder={folder} /> <Prose text={it.message} />
        {it.help && (
          <span class="runs-help muted">
            <Prose text={it.help} />
          </span>
        )}
      </span>
    </>
  );
  return (
    <>
      <Rows label="Errors" items={report.errors}>
        {message("error", "bad")}
      </Rows>
      <Folded summary={warnings.length > 2 && plural(warnings.length, "warning")}>
        <Rows label="Warnings" items={warnings}>
          {message("warning", "warn")}
        </Rows>
      </Folded>
      <Difference run={run} report={report} />
      <Rows label="Actions that never fire" items={report.unfired}>
        {(action) => (
          <>
            <span class="badge warn">never fires</span>
            <span>
              <PlaceLink place={action} /> <code>{action.text}</code>
            </span>
          </>
        )}
      </Rows>
      {written.length > 0 && (
        <Folded summary={written.length > 4 && `${plural(written.length, "file")} written`}>
          <p class="runs-written">
            <span class="muted">Wrote</span>
            {written.map((path) => (
              <FileLink key={path} path={path} />
            ))}
          </p>
        </Folded>
      )}
    </>
  );
}

function Difference({ run, report: { reason, model, formula } }: { run: Run; report: Report }) {
  const values = taskOf(run)?.values;
  if (!reason || !values) return null;
  const files = [first(values, "model"), first(values, "second")];
  const names = files[0] === files[1] ? ["the first model", "the second model"] : files;
  const [able, unable] = model === "second" ? names.toReversed() : names;
  const { action, instead, more_instead: more } = reason;
  return (
    <section class="runs-reason" aria-label="Reason">
      <p>
        After the same actions, <b>{able}</b> can{" "}
        {action === null ? (
          "take hidden steps for ever"
        ) : (
          <>
            do <code>{action}</code>
          </>
        )}
        , and <b>{unable}</b> cannot.
        {instead.length > 0 && (
          <>
            {" "}
            It can do <code>{instead.join(", ")}</code>
            {more > 0 && ` and ${digits(more)} more`}.
          </>
        )}
      </p>
      {formula && (
        <>
          <p class="muted">
            This is true of {names[0]}, and false of {names[1]}:
          </p>
          <Copyable name="Formula" text={formula} />
        </>
      )}
    </section>
  );
}

export function Statements(props: {
  run: Run;
  statements: Statement[];
  onEvidence: (statement: Statement) => void;
}) {
  const { run, statements, onEvidence } = props;
  const file = nameOf(taskOf(run)?.path ?? "");
  const answerOf = (it: Statement) => {
    if (it.stopped) return it.stopped === "error" ? "stopped by an error" : "inconclusive";
    if (it.passed === false) return `${it.result}, but ${it.expected} is expected`;
    return it.result ?? sizesOf(it);
  };
  const kindOf = ({ passed, stopped }: Statement) => {
    if (stopped) return stopped === "error" ? "error" : "inconclusive";
    return passed === undefined ? "done" : passed ? "holds" : "fails";
  };
  return (
    <Rows label="Statements" items={statements}>
      {(it) => (
        <>
          <Mark kind={kindOf(it)} />
          <span class="runs-statement">
            <span>
              <PlaceLink place={{ ...it, file }} folder={run.request.folder}>
                line {it.line}
              </PlaceLink>{" "}
              <b>{it.property}</b> {answerOf(it)}{" "}
              {it.trace && (
                <button type="button" class="runs-link" onClick={() => onEvidence(it)}>
                  evidence
                </button>
              )}
            </span>
            <code class="clipped muted">{it.statement}</code>
          </span>
        </>
      )}
    </Rows>
  );
}

export function Definitions({ report }: { report: Report }) {
  return (
    <Rows label="Definitions" items={report.definitions}>
      {(definition) => (
        <span class="runs-statement">
          <span>
            <code>{definition.signature}</code> <PlaceLink place={definition} />
          </span>
          <span class="runs-written muted">
            {definition.uses.length > 0 ? "used at" : "never used"}
            {definition.uses.map((use, index) => (
              <PlaceLink key={index} place={use}>
                {use.file === definition.file ? `${use.line}:${use.column}` : undefined}
              </PlaceLink>
            ))}
          </span>
        </span>
      )}
    </Rows>
  );
}
