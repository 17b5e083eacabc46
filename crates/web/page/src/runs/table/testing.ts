// The operations that make tests from a model, and judge traces, tests and programs.

import { EVIDENCE, type Field, folded, GRAPHS, MODELS, model, output, SEARCH } from "../fields.ts";
import type { Operation } from "../operation.ts";

const TEST_OUTPUTS = ["aut", "kg", "ttcn", "ttcn2", "mp"];
const MODELS_BUT_TRACES = MODELS.filter((type) => type !== "seq");

const DIRECTIONS: Field[] = [
  { key: "--io", label: "Inputs and outputs", kind: "file", types: ["io"], isCompanion: true },
  {
    key: "--input",
    label: "More inputs",
    hint: "Gates or patterns that the tester sends, one on each line",
    kind: "lines",
    example: "COIN",
  },
];

const QUEUES = folded({
  key: "--queues",
  label: "Through queues of this length",
  kind: "text",
  example: "2",
});

const number = (key: string, label: string, example: string) =>
  folded({ key, label, example, kind: "text" });

export const TESTING: Operation[] = [
  {
    id: "purpose",
    icon: "test",
    title: "Make test",
    explanation: "Makes a test that aims at a purpose.",
    group: "Test",
    command: ["testgen"],
    asks: true,
    fields: [
      model(MODELS_BUT_TRACES),
      {
        key: "--purpose",
        label: "Purpose",
        kind: "file",
        types: MODELS,
        likeliest: "aut",
        isRequired: true,
      },
      ...DIRECTIONS,
      { key: "--all", label: "The complete test graph", kind: "switch" },
      output(TEST_OUTPUTS, "{}-test.aut"),
      QUEUES,
      number("--depth", "Most events", "20"),
      ...SEARCH,
    ],
    words: { holds: "The test is made", fails: "The purpose cannot be reached" },
  },
  {
    id: "cover",
    icon: "test",
    title: "Make suite",
    explanation: "Makes tests that cover every transition.",
    group: "Test",
    command: ["testgen", "--cover"],
    asks: true,
    fields: [
      model(MODELS_BUT_TRACES),
      ...DIRECTIONS,
      output(TEST_OUTPUTS, "{}-suite.aut"),
      QUEUES,
      ...SEARCH,
    ],
    words: { holds: "The suite is made", done: "The suite is made" },
  },
  {
    id: "tour",
    icon: "trace",
    title: "Make tour",
    explanation: "Finds a shortest run through every transition.",
    group: "Test",
    command: ["testgen", "--tour"],
    asks: true,
    fields: [
      model(MODELS_BUT_TRACES),
      ...DIRECTIONS,
      { key: "--check-states", label: "Check the state after each transition", kind: "switch" },
      { key: "--closed", label: "Return to the initial state", kind: "switch" },
      output(["seq", ...TEST_OUTPUTS], "{}-tour.seq"),
      ...SEARCH,
    ],
    words: { done: "The tour is made" },
  },
  {
    id: "trace",
    icon: "trace",
    title: "Check trace",
    explanation: "Tells whether the model can show a trace or a log, or what would mend it.",
    group: "Test",
    command: ["trace"],
    commonFor: ["log"],
    asks: true,
    fields: [
      model(MODELS_BUT_TRACES, MODELS),
      {
        key: "trace",
        label: "Trace",
        kind: "file",
        types: ["seq", "log", "txt", ...MODELS_BUT_TRACES],
        subjects: ["seq", "log"],
        isRequired: true,
      },
      ...DIRECTIONS.map(folded),
      ...SEARCH,
      EVIDENCE,
    ],
    words: { holds: "The trace is valid", fails: "The trace is invalid" },
    explainsInText: true,
  },
  {
    id: "against",
    icon: "check",
    title: "Check verdicts",
    explanation: "Checks each verdict of a test against a model.",
    group: "Test",
    command: ["test"],
    asks: true,
    fields: [
      { ...model(GRAPHS, MODELS), key: "test", label: "Test", likeliest: "aut" },
      {
        ...model(
          MODELS.filter((type) => !GRAPHS.includes(type)),
          MODELS,
        ),
        after: "--against",
      },
      ...DIRECTIONS,
      QUEUES,
      ...SEARCH,
      EVIDENCE,
    ],
    words: { holds: "Every verdict is right", fails: "A verdict is wrong" },
    explainsInText: true,
  },
  {
    id: "test",
    icon: "run",
    title: "Test program",
    explanation: "Runs tests on a program; given a model, tests it at random.",
    group: "Test",
    command: ["test"],
    asks: true,
    fields: [
      { ...model(), label: "Test or model" },
      ...DIRECTIONS,
      { ...folded(output(["xml"])), key: "--junit", label: "Write JUnit XML to" },
      number("--silence", "Silence after", "100ms"),
      number("--seed", "From a model: seed", "1"),
      number("--steps", "From a model: steps in a run", "1000"),
      ...SEARCH,
      EVIDENCE,
      {
        key: "command",
        label: "Program",
        hint: "Its name, then each argument on a line. It runs in the workbench's folder",
        after: "--",
        kind: "lines",
        example: "./server",
        isRequired: true,
      },
    ],
    words: { holds: "The program passes", fails: "The program fails" },
    explainsInText: true,
  },
];
