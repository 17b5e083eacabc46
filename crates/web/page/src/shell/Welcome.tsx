// The first view: what the workbench is for, and the examples to start from.

import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { newFile } from "../files/actions.tsx";
import { kindOf } from "../files/kinds.ts";
import { openFile } from "../files/open.ts";
import { copyExample, type Example, listExamples } from "../server/examples.ts";
import { Button } from "../widgets/Button.tsx";
import { Icon } from "../widgets/Icon.tsx";
import { attempt } from "../widgets/toasts.tsx";
import { showPalette } from "./Palette.tsx";
import "./pages.css";

/** It is small, and has a fault to find. */
const FIRST_EXAMPLE = "bank.lnt";

const [IN_LNT, IN_LOTOS, OTHERS] = ["Examples in LNT", "Examples in LOTOS", "Networks and scripts"];

function headingOf(name: string): string {
  return { LNT: IN_LNT, LOTOS: IN_LOTOS }[kindOf(name).name] ?? OTHERS;
}

function startFrom(name: string): Promise<void> {
  return attempt(async () => openFile(await copyExample(name), { isExample: true }));
}

export function Welcome() {
  const examples = useSignal<Example[]>([]);
  useLayoutEffect(() => {
    attempt(async () => {
      examples.value = await listExamples();
    });
  }, []);
  return (
    <article class="page welcome">
      <header>
        <div>
          <h2>See what your model does</h2>
          <p>
            Write a concurrent system in LNT or LOTOS. Check it, step through it, draw it, and
            follow each counterexample back to its lines.
          </p>
          <div class="welcome-actions">
            <Button
              kind="primary"
              icon="run"
              data-autofocus
              onClick={() => startFrom(FIRST_EXAMPLE)}
            >
              Try a first example
            </Button>
            <Button icon="new-file" onClick={() => newFile("")}>
              Write a model
            </Button>
            <Button icon="search" onClick={showPalette}>
              Open a file
            </Button>
          </div>
        </div>
        <Diamond />
      </header>
      {[IN_LNT, IN_LOTOS, OTHERS].map((heading) => (
        <section key={heading} hidden={examples.value.length === 0}>
          <h3>{heading}</h3>
          <div class="examples">
            {examples.value.filter(({ name }) => headingOf(name) === heading).map(card)}
          </div>
        </section>
      ))}
    </article>
  );
}

function card({ name, description }: Example) {
  return (
    <button key={name} type="button" title="Copy into the folder" onClick={() => startFrom(name)}>
      <strong>
        <Icon name={kindOf(name).icon} />
        {name}
      </strong>{" "}
      <span>{description}</span>
    </button>
  );
}

/** Two actions that interleave, and a way out of them. */
function Diamond() {
  return (
    <svg class="welcome-picture" viewBox="0 0 220 150" aria-hidden="true">
      <path d="M80 18 25 72l55 58 55-58" />
      <path class="lit" d="M80 18l55 54 58 56" />
      <circle class="initial" cx="80" cy="18" r="11" />
      <circle cx="25" cy="72" r="11" />
      <circle class="lit" cx="135" cy="72" r="11" />
      <circle cx="80" cy="130" r="11" />
      <circle class="stuck" cx="193" cy="130" r="11" />
    </svg>
  );
}
