// The work on evidence that karri does on demand: finding its source lines, and exporting it.

import { nameOf } from "../files/paths.ts";
import { readingWords, stemOf, undashed } from "../runs/command.ts";
import { first, type Values } from "../runs/fields.ts";
import { reportOf } from "../runs/report.ts";
import { commandOfTask, taskOf } from "../runs/task.ts";
import { createFile, download, scratchPath } from "../server/files.ts";
import { cancelRun, type Run, type RunResult, runUnlisted, startRun } from "../server/runs.ts";
import { attempt, messageOf } from "../widgets/toasts.tsx";
import { graphOf, sequenceOf, standInFor } from "./sequence.ts";
import { type Exhibit, stepsOf, type Trail } from "./trail.ts";

const fileNameOf = (run: Run, type: string) =>
  `${stemOf(nameOf(taskOf(run)?.path ?? "run"))}-evidence.${type}`;

async function scratchFile(name: string, text: string): Promise<string> {
  const path = await scratchPath(name);
  await createFile(path, text);
  return path;
}

function complaintOf(result: RunResult): Error {
  const { errors, verdict, limit } = reportOf(result);
  const causes = [
    errors?.[0]?.message,
    result.failure,
    verdict === "fails" && "the model has no run with these steps",
    limit && (limit === "interrupt" ? "cancelled" : "a limit came first"),
    !result.report && "the answer is too large for the page",
  ];
  return new Error(causes.find(Boolean) || "the model no longer has this evidence");
}

/** The words that run a command on a model, with the trail's labels after `option`. */
async function wordsAlong(trail: Trail, values: Values, command: string, option: string) {
  const trace = await scratchFile("trace.seq", sequenceOf(trail));
  const model =
    undashed(first(values, "model")) || (await scratchFile("path.aut", standInFor(trail)));
  return [command, model, option, trace, ...readingWords(values)];
}

/** Replays it on a model, which is then its own. Without one it gets only its pictures. */
export async function explain(trail: Trail, values = trail.values): Promise<void> {
  const started = wordsAlong(trail, values ?? {}, "simulate", "--replay").then((args) =>
    startRun({ args, isUnlisted: true }),
  );
  trail.search.value = { cancel: () => attempt(async () => cancelRun((await started).id)) };
  try {
    const run = await started;
    const result = await run.ended;
    const [replay] = reportOf(result).replays ?? [];
    const [exhibit] = (run.exhibits.value ?? []) as Exhibit[];
    if (result.status !== 0 || !replay || !exhibit) throw complaintOf(result);
    trail.values = values;
    trail.exhibit.value = {
      ...exhibit,
      ...replay,
      length: replay.steps.length,
      explained: values !== undefined,
      partial: trail.branches,
    };
    trail.search.value = {};
  } catch (error) {
    trail.search.value = { complaint: messageOf(error) };
  }
}

export async function exportText(run: Run, type: string, text: string): Promise<void> {
  download(await scratchFile(fileNameOf(run, type), text));
}

export const exportSequence = (run: Run, trail: Trail) => exportText(run, "seq", sequenceOf(trail));

export async function exportChart(run: Run, trail: Trail, type: string): Promise<void> {
  // Where a step has rivals with its label, labels could give another run than the search did.
  const isOwn = !trail.search.value && stepsOf(trail).some((step) => step.rank);
  if (isOwn) return download(await writeWhole(run, trail, type));
  const path = await scratchPath(fileNameOf(run, type));
  const words = await wordsAlong(trail, trail.values ?? {}, "draw", "--trace");
  const result = await runUnlisted([...words, "--output", path]);
  if (result.status !== 0) throw complaintOf(result);
  download(path);
}

/** Runs the search again, for evidence that labels cannot rebuild. Gives the file. */
export async function writeWhole(run: Run, trail: Trail, type: string): Promise<string> {
  const path = await scratchPath(fileNameOf(run, type));
  const task = taskOf(run);
  if (!task) throw new Error("this run cannot be repeated");
  const { words } = commandOfTask({ ...task, values: { ...task.values, "--evidence": [path] } });
  const result = await runUnlisted(words);
  const { results, verdict, trace } = reportOf(result);
  const written = results ? results[trail.result ?? 0]?.evidence : (verdict || trace) && path;
  if (!written) throw complaintOf(result);
  return written;
}

export const writeGraph = (run: Run, trail: Trail) =>
  trail.branches
    ? writeWhole(run, trail, "aut")
    : scratchFile(fileNameOf(run, "aut"), graphOf(trail));
