// What the command prints in a terminal.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Run } from "../server/runs.ts";

/** A browser takes seconds to lay out more. */
const MOST_CHARACTERS = 400_000;

export function outputOf(run: Run): string {
  const result = run.result.value;
  return run.output.value + (result?.text ?? "") + (result?.messages ?? "");
}

function shortened(text: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  const [head, tail] = [text.slice(0, MOST_CHARACTERS / 2), text.slice(-MOST_CHARACTERS / 2)];
  return `${head}\n\n[… the middle is left out; the command prints all of it …]\n\n${tail}`;
}

export function Output({ run }: { run: Run }) {
  const box = useRef<HTMLElement>(null);
  const follows = useRef(!run.result.value);
  const text = outputOf(run);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  const onScroll = () => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    follows.current = scrollHeight - scrollTop - clientHeight < 8;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must scroll it
    <section ref={box} class="runs-output" aria-label="Output" tabIndex={0} onScroll={onScroll}>
      <pre>{shortened(text)}</pre>
    </section>
  );
}
