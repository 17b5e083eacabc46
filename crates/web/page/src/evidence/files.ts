// The work on evidence that karri does on demand: finding its source lines, and exporting it.

import { nameOf } from "../files/paths.ts";
import { readingWords, stemOf, undashed } from "../runs/command.ts";
import { first } from "../runs/fields.ts";
import { reportOf } from "../runs/report.ts";
import { commandOfTask, taskOf } from "../runs/task.ts";
import { createFile, download, scratchPath } from "../server/files.ts";
import { type Run, type RunResult, runUnlisted } from "../server/runs.ts";
import { sequenceOf, standInFor } from "./sequence.ts";
import type { Exhibit, Trail } from "./trail.ts";

const fileNameOf = (run: Run, type: string) =>
  `${stemOf(nameOf(taskOf(run)?.path ?? "run"))}-evidence.${type}`;

async function scratchFile(name: string, text: string): Promise<string> {
  const path = await scratchPath(name);
  await createFile(path, text);
  return path;
}

function complaintOf(result: RunResult): Error {
  const message = reportOf(result).errors?.[0]?.message ?? result.failure;
  return new Error(message ?? (result.messages || "the model no longer has this evidence"));
}

/** Runs a command on the trail's model, with its labels after `option`. */
async function runAlong(trail: Trail, command: string, option: string, ...more: string[]) {
  const values = trail.values ?? {};
  const trace = await scratchFile("trace.seq", sequenceOf(trail));
  const model =
    undashed(first(values, "model")) || (await scratchFile("path.aut", standInFor(trail)));
  const result = await runUnlisted([
    command,
    model,
    option,
    trace,
    ...readingWords(values),
    ...more,
  ]);
  if (result.status !== 0) throw complaintOf(result);
  return result;
}

export async function explain(trail: Trail): Promise<void> {
  const result = await runAlong(trail, "simulate", "--replay");
  const [replay] = reportOf(result).replays ?? [];
  const [exhibit] = (result.evidence ?? []) as Exhibit[];
  if (!replay || !exhibit) throw complaintOf(result);
  const { length } = replay.steps;
  trail.exhibit.value = {
    ...exhibit,
    ...replay,
    length,
    explained: trail.values !== undefined,
    partial: trail.branches,
  };
}

export async function exportText(run: Run, type: string, text: string): Promise<void> {
  download(await scratchFile(fileNameOf(run, type), text));
}

export const exportSequence = (run: Run, trail: Trail) => exportText(run, "seq", sequenceOf(trail));

export async function exportChart(run: Run, trail: Trail, type: string): Promise<void> {
  const path = await scratchPath(fileNameOf(run, type));
  await runAlong(trail, "draw", "--trace", "--output", path);
  download(path);
}

/** Labels cannot rebuild evidence that branches, so the search runs again. */
export async function exportWhole(run: Run, trail: Trail, type: string): Promise<void> {
  const task = taskOf(run);
  if (!task) return;
  const path = await scratchPath(fileNameOf(run, type));
  const { words } = commandOfTask({ ...task, values: { ...task.values, "--evidence": [path] } });
  const result = await runUnlisted(words);
  const written = reportOf(result).results?.[trail.result ?? 0]?.evidence;
  if (!written) throw complaintOf(result);
  download(written);
}
