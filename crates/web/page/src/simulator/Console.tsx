// The commands of the terminal's simulator, with its answers.

import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useTab } from "../shell/views.ts";
import { Messages } from "./Messages.tsx";
import type { Remarks } from "./protocol.ts";
import type { Session } from "./session.ts";

const MOST_KEPT = 30;
const MOST_CHARACTERS = 200_000;

export interface Exchange {
  line: string;
  text: string;
  remarks: Remarks;
}

export async function type(session: Session, log: Signal<Exchange[]>, line: string) {
  const answer = await session.enqueue(() => session.ask({ type: line }));
  if (!answer) return;
  const { text: whole = "", errors, warnings } = answer;
  const left = whole.length - MOST_CHARACTERS;
  const text = whole.slice(0, MOST_CHARACTERS) + (left > 0 ? `… and ${left} more characters` : "");
  log.value = [...log.value, { line, text, remarks: { errors, warnings } }].slice(-MOST_KEPT);
}

export function Console({ session, log }: { session: Session; log: Signal<Exchange[]> }) {
  const line = useSignal("");
  const { close } = useTab();
  const recalled = useRef(0);
  const output = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const last = output.current?.lastElementChild;
    if (output.current && last instanceof HTMLElement) output.current.scrollTop = last.offsetTop;
  }, [log.value]);
  const onKeyDown = (event: KeyboardEvent) => {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (way) {
      recalled.current = Math.max(0, Math.min(log.value.length, recalled.current + way));
      line.value = log.value[log.value.length - recalled.current]?.line ?? "";
    } else if (event.key === "Enter") {
      if (line.value.trim() === "quit") close();
      else type(session, log, line.value);
      [line.value, recalled.current] = ["", 0];
    } else return;
    event.preventDefault();
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keys must be able to scroll it */}
      <div class="sim-log" role="log" aria-label="Answers" tabIndex={0} ref={output}>
        {log.value.length === 0 && (
          <p class="muted">
            The commands of <code>karri simulate</code> work here, such as <code>preview 1</code>,{" "}
            <code>expand 4</code> for the symbolic tree, <code>trace</code> and <code>help</code>.
          </p>
        )}
        {log.value.map((exchange) => (
          <div key={exchange}>
            <pre>
              <b>{`> ${exchange.line}\n`}</b>
              {exchange.text}
            </pre>
            <Messages remarks={exchange.remarks} />
          </div>
        ))}
      </div>
      <input
        class="input code sim-command"
        aria-label="Command"
        placeholder="Command"
        spellcheck={false}
        autocomplete="off"
        value={line.value}
        onInput={(event) => {
          line.value = event.currentTarget.value;
        }}
        onKeyDown={onKeyDown}
      />
    </>
  );
}
