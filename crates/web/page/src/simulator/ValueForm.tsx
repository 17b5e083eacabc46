// Asks for the values of a move's open inputs.

import { useSignal } from "@preact/signals";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../widgets/Button.tsx";
import { stepped } from "../widgets/stepping.ts";
import { Messages } from "./Messages.tsx";
import type { Move, Remarks, Request } from "./protocol.ts";
import type { Session } from "./session.ts";

const MOST_SUGGESTED = 200;

export function ValueForm(props: { session: Session; move: Move; onEnd: () => void }) {
  const { session, move, onEnd } = props;
  const { number, inputs = [] } = move;
  const id = useId();
  const form = useRef<HTMLFormElement>(null);
  const suggested = useSignal({ examples: move.examples ?? [], are_all: move.are_all });
  const { examples, are_all } = suggested.value;
  const texts = useSignal(examples[0] ?? inputs.map(() => ""));
  const refusal = useSignal<Remarks | undefined>(undefined);
  const focusFirst = () => {
    form.current?.querySelector("input")?.focus();
    form.current?.querySelector("input")?.select();
  };
  useLayoutEffect(() => {
    focusFirst();
    const element = form.current;
    return () => element?.contains(document.activeElement) && onEnd();
  }, []);

  const ask = (request: Request) =>
    session.enqueue(async () =>
      session.asking.peek() === move ? session.ask(request) : undefined,
    );
  const give = async (values: string[]) => {
    texts.value = values;
    const answer = await ask({ take: { number, values } });
    if (answer?.point) session.show(answer);
    else if (answer) {
      refusal.value = answer;
      focusFirst();
    }
  };
  const listMore = async () => {
    const answer = await ask({ run: `values ${number} ${MOST_SUGGESTED}` });
    suggested.value = answer?.values ?? suggested.value;
    focusFirst();
  };
  const cancel = () => {
    session.asking.value = undefined;
  };
  const shown = examples.findIndex((tuple) => tuple.every((it, at) => it === texts.value[at]));
  const onKeyDown = (event: KeyboardEvent) => {
    const next = stepped(event.key, ["ArrowUp", "ArrowDown"], shown, examples.length);
    if (event.key === "Escape" && session.tasks.peek() === 0) cancel();
    else if (event.key.startsWith("Arrow") && next !== undefined) {
      texts.value = examples[next] ?? texts.value;
    } else return;
    event.preventDefault();
  };
  const onSubmit = (event: Event) => {
    event.preventDefault();
    give(texts.value);
  };

  return (
    <form class="sim-values" aria-label="Values" ref={form} {...{ onKeyDown, onSubmit }}>
      <div class="sim-inputs">
        {inputs.map((input, index) => (
          <label key={index} class="code">
            {input.replace(":", ": ")}
            <input
              class="input code"
              required
              spellcheck={false}
              autocomplete="off"
              placeholder="value or expression"
              aria-invalid={refusal.value !== undefined}
              aria-describedby={id}
              value={texts.value[index]}
              onInput={(event) => {
                texts.value = texts.value.with(index, event.currentTarget.value);
                refusal.value = undefined;
              }}
            />
          </label>
        ))}
        <Button kind="primary" type="submit">
          Take
        </Button>
        <Button kind="quiet" onClick={cancel}>
          Cancel
        </Button>
      </div>
      <div id={id} role="alert">
        {refusal.value && <Messages remarks={refusal.value} />}
      </div>
      <div class="sim-examples">
        <span class="muted">
          {examples.length === 0 ? "No value tried fits" : are_all ? "One of" : "Such as"}
        </span>
        {examples.map((tuple, index) => (
          <button
            key={index}
            type="button"
            class="sim-chip code clipped"
            tabIndex={-1}
            aria-current={index === shown}
            onClick={() => give(tuple)}
          >
            {tuple.join(", ")}
          </button>
        ))}
        {!are_all && examples === move.examples && (
          <button type="button" class="sim-link" onClick={listMore}>
            more
          </button>
        )}
      </div>
    </form>
  );
}
