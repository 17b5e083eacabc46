// How a run ended, in plain words. Only a verdict of karri's is ever "holds" or "fails".

import type { Run, RunResult } from "../server/runs.ts";
import type { Words } from "./operation.ts";
import { type Report, reportOf, type Statement, type Verdict } from "./report.ts";
import { taskOf } from "./task.ts";

export type Kind = "running" | "holds" | "fails" | "done" | "inconclusive" | "error";

export interface Outcome {
  kind: Kind;
  headline: string;
  advice?: string;
}

const LARGE = "Raise the limit in the options, or pick a method for large models there.";

const LIMITS: Record<string, [what: string, advice?: string]> = {
  interrupt: ["cancelled", "It was stopped before its end, so it proves nothing."],
  states: ["too many states", LARGE],
  memory: ["out of memory", LARGE],
  time: ["out of time", LARGE],
  step: ["one step is too costly", "A function or an equation may never end."],
  depth: ["the model goes deeper", "Allow more steps in the options."],
  test: ["a test missed its aim", "The program did nothing wrong, but took another way."],
  bitstate: ["nothing found", "A bit-state search may overlook states, so it proves no absence."],
};

export function inconclusive(limit = ""): Outcome {
  const [what = "a limit came first", advice] = LIMITS[limit] ?? [];
  return { kind: "inconclusive", headline: `Inconclusive: ${what}`, advice };
}

function wordsOf(run: Run, { results = [], statements = [], verdict }: Report): Words {
  const judged = statements.filter((it) => it.passed !== undefined);
  const missed = judged.filter((it) => !it.passed).length;
  if (missed > 1) return { fails: `${missed} of ${judged.length} expectations are not met` };
  if (results.length > 1) {
    const failed = results.filter((result) => result.verdict === verdict).length;
    return {
      holds: `${results.length === 2 ? "Both" : `All ${results.length}`} properties hold`,
      fails: `${failed} of ${results.length} properties ${failed === 1 ? "fails" : "fail"}`,
    };
  }
  const { words = {}, wordsWith = {} } = taskOf(run)?.operation ?? {};
  return (
    Object.entries(wordsWith).find(([option]) => run.request.args.includes(option))?.[1] ?? words
  );
}

function errorOf({ status, messages }: RunResult, report: Report): Outcome {
  const error = (headline: string): Outcome => ({ kind: "error", headline });
  const count = report.errors?.length ?? 0;
  if (report.status) return error(`Error: the script ended with status ${report.status}`);
  if (report.trace && count > 0) return error("Error while the model runs");
  if (count > 1) return error(`${count} errors`);
  // A wrong option ends the command before it has a report.
  const [, misuse] = count === 0 ? (/^error: (.*)/.exec(messages) ?? []) : [];
  if (misuse) return { ...error("Error in the options"), advice: misuse };
  return error(status === 2 ? "Error" : `Error: status ${status}`);
}

/** Of a limit that came after the verdict. */
function caveatOf({ limit, matches }: Report): string | undefined {
  if (!limit) return undefined;
  return matches ? "There may be more matches." : "A limit stopped the search for its evidence.";
}

/** A headline names only the worst of several formulas. */
function tallyOf({ results = [] }: Report): string | undefined {
  const count = (verdict?: Verdict) => results.filter((it) => it.verdict === verdict).length;
  if (results.length < 2 || count("holds") + count("fails") === results.length) return undefined;
  const counts = Object.entries({
    true: count("holds"),
    false: count("fails"),
    inconclusive: count("inconclusive"),
    "with an error": count(undefined),
  }).filter(([, count]) => count > 0);
  return `Of the properties: ${counts.map(([word, count]) => `${count} ${word}`).join(", ")}.`;
}

/** A script's status tells only of its expectations, and of those only if it got to its end. */
function restOfScript(run: Run, { statements = [], verdict }: Report): (string | false)[] {
  const lines = (chosen: Statement[]) => {
    const all = [...new Set(chosen.map((it) => it.line))];
    return `line${all.length > 1 ? "s" : ""} ${all.slice(0, 5).join(", ")}${all.length > 5 ? " and others" : ""}`;
  };
  const missed = statements.filter((it) => it.passed === false);
  const unjudged = statements.filter((it) => it.result && it.passed === undefined);
  const gives = (answer: string) => {
    const chosen = unjudged.filter((it) => it.result === answer);
    return chosen.length > 0 ? `${answer} at ${lines(chosen)}` : [];
  };
  const answers = ["FALSE", "TRUE"].flatMap(gives).join("; ");
  return [
    verdict !== "fails" && missed.length > 0 && `An expectation is not met, at ${lines(missed)}.`,
    answers !== "" && `Answers that no \`expected\` checks: ${answers}.`,
    !!run.request.agreement &&
      run.request.args[0] === "run" &&
      "What its shell lines found is only in the output.",
  ];
}

export function outcomeOf(run: Run): Outcome {
  const result = run.result.value;
  if (!result) return { kind: "running", headline: "Running…" };
  const [outcome, report] = [mainOutcomeOf(run, result), reportOf(result)];
  const rest = result.shell ? [] : [tallyOf(report), ...restOfScript(run, report)];
  return { ...outcome, advice: [outcome.advice, ...rest].filter(Boolean).join(" ") };
}

function mainOutcomeOf(run: Run, result: RunResult): Outcome {
  if (result.shell) {
    const advice = "It runs commands that need your agreement. Run it again to see them.";
    return { kind: "inconclusive", headline: "Not run", advice };
  }
  if (result.failure === "cancelled") return inconclusive("interrupt");
  if (result.status === null) {
    const cause = (result.failure ?? "the job crashed").replace(/^./, (it) => it.toUpperCase());
    return {
      kind: "error",
      headline: "Error: the run ended without a result",
      advice: `${cause}. There is no verdict, and your unsaved text is safe.`,
    };
  }
  const report = reportOf(result);
  const words = wordsOf(run, report);
  const { status } = result;
  if (report.status) return errorOf(result, report);
  if (!result.report && result.text && status < 2) {
    const advice = "The details are too large for the page. The output has their start.";
    return status === 1
      ? { kind: "fails", headline: words.fails ?? "Fails", advice }
      : { kind: "done", headline: "Done", advice };
  }
  if (status === 3) return inconclusive(report.limit);
  const advice = caveatOf(report);
  if (status === 1 && report.verdict === "fails")
    return { kind: "fails", headline: words.fails ?? "Fails", advice };
  if (status !== 0) return errorOf(result, report);
  if (report.verdict === "holds")
    return { kind: "holds", headline: words.holds ?? "Holds", advice };
  return { kind: "done", headline: words.done ?? "Done" };
}
