// The answers in a result, each with its evidence: one a formula, a match or a side.

import { signal } from "@preact/signals";
import { extensionOf, nameOf } from "../files/paths.ts";
import { first, GRAPHS, modelIs, PROGRAMS, type Values } from "../runs/fields.ts";
import { inconclusive, type Outcome } from "../runs/outcome.ts";
import {
  type FormulaResult,
  type Path,
  type Report,
  reportOf,
  type Statement,
} from "../runs/report.ts";
import { taskOf } from "../runs/task.ts";
import type { Run, RunResult } from "../server/runs.ts";
import { pathsIn } from "./sequence.ts";
import type { Exhibit, Trail } from "./trail.ts";

export interface Case {
  name: string;
  outcome?: Outcome;
  trail?: Trail;
}

const NOUNS: Record<string, string> = {
  deadlock: "Way to the deadlock",
  livelock: "Way into the livelock",
  find: "Matching run",
  trace: "Valid part of the trace",
  test: "Way to the failure",
};

function trailOf(noun: string, path: Path, exhibit?: Exhibit, values?: Values): Trail {
  return {
    noun,
    trace: path.trace ?? [],
    cycle: path.cycle ?? [],
    isDeadEnd: path.dead_end ?? exhibit?.dead_end ?? false,
    branches: path.branches ?? exhibit?.branches ?? false,
    values,
    exhibit: signal(exhibit),
    search: signal(undefined),
    selected: signal(-1),
  };
}

function verdictOf({ verdict, limit }: FormulaResult): Outcome {
  if (verdict === "inconclusive") return inconclusive(limit);
  if (verdict === undefined) return { kind: "error", headline: "Error" };
  return { kind: verdict, headline: verdict === "holds" ? "True" : "False" };
}

function ofFormulas(report: Report, exhibits: Exhibit[], values?: Values): Case[] {
  return (report.results ?? []).map((formula, result) => {
    const [name, outcome] = [formula.name, verdictOf(formula)];
    const noun =
      { holds: "Witness", fails: "Counterexample" }[outcome.kind as string] ?? "Way to the error";
    const isFaulty = outcome.kind === "error" && !formula.trace;
    const path = isFaulty ? report : formula;
    const exhibit = exhibits.find((it) => it.result === result || (isFaulty && it.error));
    const hasEvidence = exhibit || path.trace || path.branches;
    return {
      name,
      outcome,
      trail: hasEvidence ? { ...trailOf(noun, path, exhibit, values), result } : undefined,
    };
  });
}

function ofSide(values: Values, side: "first" | "second"): Values {
  const model = first(values, side === "first" ? "model" : "second");
  return { ...values, model: [model], second: [], "--root": values[`--${side}-root`] ?? [] };
}

/** The model that can do more comes first, as its exhibit does. */
function ofComparison(report: Report, exhibits: Exhibit[], values: Values): Case[] {
  const sides =
    report.model === "second" ? (["second", "first"] as const) : (["first", "second"] as const);
  return sides.slice(0, report.reason ? 2 : 1).map((side, index) => {
    const own = ofSide(values, side);
    const path = index === 0 ? report : { trace: report.reason?.paths[side === "first" ? 0 : 1] };
    const noun = report.reason ? "Way to the difference" : "Way to the error";
    return {
      name: `In the ${side}: ${first(own, "model")}`,
      trail: trailOf(noun, path, exhibits[index], own),
    };
  });
}

const isDeadlock = ({ statement, result }: Statement) =>
  result === "TRUE" && /^("[^"]*" *= *)?deadlock\b/.test(statement);

/** A script tells only labels. They may be those of any model that it read. */
function ofScript(statements: Statement[], { read }: RunResult): Case[] {
  const models = read
    .filter(({ path, stamp }) => stamp && PROGRAMS.includes(extensionOf(path)))
    .map(({ path }) => path);
  return statements
    .filter((statement) => statement.trace)
    .map((it) => {
      const named = models.filter((model) => it.statement.includes(`"${nameOf(model)}"`));
      const trail = trailOf(`Evidence of line ${it.line}`, { ...it, dead_end: isDeadlock(it) });
      return {
        name: `Line ${it.line} ${it.property ?? ""}`,
        trail: { ...trail, candidates: named.length > 0 ? named : models },
      };
    });
}

function pathOf({ steps, cycle_start, dead_end, branches }: Exhibit): Path {
  const labels = branches ? [] : steps.map((step) => step.label);
  return {
    trace: labels.slice(0, cycle_start),
    cycle: labels.slice(cycle_start ?? labels.length),
    dead_end,
  };
}

export function casesOf(run: Run, result: RunResult): Case[] {
  const report = reportOf(result);
  const exhibits = (run.exhibits.peek() ?? []) as Exhibit[];
  const [command = ""] = run.request.args;
  const task = taskOf(run);
  // A graph that is run on a program may be a test, in which no trace replays.
  const hasNoModel = task?.operation.id === "test" && modelIs(GRAPHS)(task.values);
  const values = hasNoModel ? undefined : task?.values;
  const noun = report.errors?.length ? "Way to the error" : (NOUNS[command] ?? "Run");
  const numbered = (name: string, paths: Path[]) =>
    paths.map((path, index) => ({
      name: `${name} ${index + 1}`,
      trail: trailOf(noun, path, exhibits[index], values),
    }));

  if (report.results) return ofFormulas(report, exhibits, values);
  if (report.statements) return ofScript(report.statements, result);
  const matches = report.matches?.map((trace) => ({ trace })) ?? [];
  if (matches.length > 0) return numbered("Match", matches);
  if (task?.operation.id === "random") {
    const { paths, isCut } = pathsIn(run.output.peek());
    return paths.map((path, index) => {
      const isStart = isCut && index === paths.length - 1;
      const trail = trailOf(isStart ? "Start of the run" : "Run", path, undefined, values);
      return { name: `Run ${index + 1}`, trail };
    });
  }
  if (report.replays) {
    // The report has every step, where an exhibit may have only the first.
    const whole = report.replays.map((replay, index) => {
      const exhibit = { explained: true, branches: false, partial: false, ...exhibits[index] };
      return { ...exhibit, ...replay, length: replay.steps.length };
    });
    return whole.map((it, index) => ({
      name: `Trace ${index + 1}`,
      trail: trailOf(noun, pathOf(it), it, values),
    }));
  }
  if (!report.trace) return [];
  if (command === "compare" && values) return ofComparison(report, exhibits, values);
  const path =
    command === "deadlock" && report.verdict === "fails" ? { ...report, dead_end: true } : report;
  return numbered("Trace", [path]);
}
