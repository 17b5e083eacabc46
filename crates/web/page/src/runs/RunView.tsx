// One run, while it goes and after.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { casesOf } from "../evidence/cases.ts";
import { Evidence } from "../evidence/Evidence.tsx";
import type { Run } from "../server/runs.ts";
import { Tabs } from "../widgets/Tabs.tsx";
import { Banner } from "./Banner.tsx";
import { Cases } from "./Cases.tsx";
import { CommandLine } from "./Copyable.tsx";
import { Definitions, Findings, Statements } from "./Findings.tsx";
import { Monitor } from "./Monitor.tsx";
import { Output, outputOf } from "./Output.tsx";
import { reportOf, type Statement } from "./report.ts";
import { commandOfRun, taskOf } from "./task.ts";

export function RunView({ run }: { run: Run }) {
  const result = run.result.value;
  const report = result ? reportOf(result) : {};
  const whole = run.exhibits.value && result;
  const cases = useMemo(() => (whole ? casesOf(run, whole) : []), [run, whole]);
  const [picked, pick] = useState<number>();
  const [wanted, want] = useState<string>();
  const index =
    picked ??
    Math.max(
      0,
      cases.findIndex((it) => it.outcome?.kind === "fails"),
    );
  const trail = cases[index]?.trail;

  const hasProgress = run.progress.value.some((sample) => sample.states > 0);
  const output = outputOf(run);
  const tabs = [
    report.statements?.length && "Statements",
    report.definitions?.length && "Definitions",
    ...(trail ? ["Steps", "Chart", "Graph"] : []),
    !result && (hasProgress || !output) && "Progress",
    output && "Output",
    result && hasProgress && "Progress",
  ].filter((tab): tab is string => typeof tab === "string" && tab !== "");
  const isExplaining = result && !whole;
  // A script's shell lines may print verdicts, of which its statements know nothing.
  const hasOnlyShell = run.request.agreement && cases.length === 0;
  const usual = hasOnlyShell || taskOf(run)?.operation.explainsInText ? "Output" : undefined;
  const tab = isExplaining ? undefined : (tabs.find((it) => it === (wanted ?? usual)) ?? tabs[0]);

  const { statements = [] } = report;
  const showEvidenceOf = (statement: Statement) => {
    pick(statements.filter((it) => it.trace).indexOf(statement));
    want("Steps");
  };

  // The button that had the keyboard may be gone, with its form or with the end of the run.
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    const isLost = document.activeElement === document.body;
    if (isLost) box.current?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
  }, [result, tab]);

  const enterList = (event: KeyboardEvent) => {
    if (event.key !== "ArrowDown" || !(event.target as Element).matches(".runs-banner")) return;
    event.preventDefault();
    box.current?.querySelector<HTMLElement>("[role=listbox]")?.focus();
  };

  return (
    <section ref={box} class="runs-run" aria-label="Result" onKeyDown={enterList}>
      <Banner run={run} />
      <div class="runs-findings">
        <CommandLine command={commandOfRun(run)} />
        {result && <Findings run={run} result={result} />}
        {(cases.length > 1 || cases[0]?.outcome) && tab !== "Statements" && (
          <Cases cases={cases} selected={index} onSelect={pick} />
        )}
      </div>
      {isExplaining && <p class="empty muted">Following the evidence in the source…</p>}
      {tab && (
        <div class="runs-body">
          <Tabs
            label="Views of the result"
            tabs={tabs.map((id) => ({ id, title: id }))}
            selected={tab}
            onSelect={want}
          >
            {tab === "Statements" && (
              <Statements run={run} statements={statements} onEvidence={showEvidenceOf} />
            )}
            {tab === "Definitions" && <Definitions report={report} />}
            {trail && (tab === "Steps" || tab === "Chart" || tab === "Graph") && (
              <Evidence key={index} run={run} trail={trail} view={tab} />
            )}
            {tab === "Output" && <Output run={run} />}
            {tab === "Progress" && <Monitor run={run} />}
          </Tabs>
        </div>
      )}
    </section>
  );
}
