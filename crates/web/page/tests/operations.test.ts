// The table of operations, against the program's own help and parser.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { commandOf, isOption, lineOf } from "../src/runs/command.ts";
import { valuesFor } from "../src/runs/defaults.ts";
import { OPERATIONS, operationNamed, operationsFor } from "../src/runs/operations.ts";
import { parseReport } from "../src/runs/report.ts";
import { KARRI } from "./harness.ts";

const karri = (...words: string[]) => spawnSync(KARRI, words, { cwd: tmpdir(), encoding: "utf8" });
const named = (id: string) => operationNamed(id) ?? assert.fail(id);

test("every command has a row, and every option of a row is in its command's help", () => {
  const commands = [...karri("--help").stdout.matchAll(/^ {2}([a-z]+) {2}/gm)].map((it) => it[1]);
  const doors = ["ui", "lsp", "cadp", "help"];
  const offered = new Set(
    OPERATIONS.filter((it) => it.view !== "graph").map((it) => it.command[0]),
  );
  assert.deepEqual([...offered, ...doors].sort(), commands.sort());
  for (const { id, command, fields } of OPERATIONS) {
    const help = karri(command[0] ?? "", "--help").stdout.split(/[\s[=]/);
    const choices = fields.flatMap((field) => field.choices?.map(([value]) => value) ?? []);
    const words = [...command, ...choices, ...fields.filter(isOption).map((field) => field.key)];
    for (const option of words.filter((word) => word.startsWith("--"))) {
      assert(help.includes(option), `${id} offers ${option}`);
    }
  }
});

test("the parser takes every choice of every form", () => {
  const files = ["lnt", "mcl", "xtl", "seq", "svl", "aut"].map((type) => `absent/m.${type}`);
  const needed = { "--goal": ["A"], term: ["1"], command: ["true"] };
  for (const operation of OPERATIONS.filter((it) => !it.view)) {
    const path = files.find((file) => operationsFor(file).includes(operation)) ?? assert.fail();
    const defaults = { ...valuesFor(operation, path, files), ...needed };
    const variants = operation.fields.flatMap(({ key, choices = [] }) =>
      choices.slice(1).map(([value]) => ({ [key]: [value] })),
    );
    for (const variant of [{}, ...variants]) {
      const way = "--strategy" in variant && { way: ["--compositional"] };
      const { words } = commandOf(operation, path, { ...defaults, ...way, ...variant });
      assert.match(karri(...words).stderr, /cannot (read|open|write)/, words.join(" "));
    }
  }
});

test("a file has the operations of its type, in either letter case", () => {
  const ids = (path: string) => operationsFor(path).map((operation) => operation.id);
  assert.deepEqual(ids("a/P.MCL"), ["verify", "check", "fmt"]);
  assert.deepEqual(ids("s.svl"), ["run", "check"]);
  assert.deepEqual(ids("notes.txt"), []);
  assert.deepEqual(ids("M.LNT"), ids("m.lotos"));
});

test("a form starts with the likeliest companions", () => {
  const files = [
    "abp-order.mcl",
    "abp.lnt",
    "abp.lotos",
    "abp_service.lnt",
    "bank.lnt",
    "bank-a.mcl",
    "old/bank.lnt",
  ];
  const values = (id: string, path: string) => valuesFor(named(id), path, files);
  assert.deepEqual(values("verify", "abp.lnt").formulas, ["abp-order.mcl"]);
  assert.deepEqual(values("verify", "abp-order.mcl").model, ["abp.lnt"]);
  assert.deepEqual(values("verify", "bank-a.mcl").model, ["bank.lnt"]);
  assert.deepEqual(values("compare", "abp.lnt").second, ["abp_service.lnt"]);
});

test("a shell reads the shown command as the words that run", () => {
  const path = `-it's a "$HOME" \\ (é)*.lnt`;
  const values = { model: [path], "--formula": ["[ 'A.*' ]\n false"], "--hide": ["-x", "", "~"] };
  const command = commandOf(named("verify"), path, values);
  const words = [
    "verify",
    `./${path}`,
    "--formula",
    "[ 'A.*' ]\n false",
    "--hide=-x",
    "--hide",
    "~",
  ];
  assert.deepEqual(command.words, words);
  const script = `karri() { printf '%s\\0' "$@"; }; ${lineOf(command)}`;
  const { stdout } = spawnSync("sh", ["-c", script], { encoding: "utf8" });
  assert.deepEqual(stdout.split("\0"), [...words, ""]);
});

test("a count of any size stays exact, and a label that looks like one stays text", () => {
  const states = 10n ** 400n + 1n;
  const label = ',"states":12345678901234567890';
  const text = `{"states":${states},"transitions":9007199254740993,"trace":${JSON.stringify([label])}}`;
  assert.deepEqual(parseReport(text), { states, transitions: 9007199254740993n, trace: [label] });
});
