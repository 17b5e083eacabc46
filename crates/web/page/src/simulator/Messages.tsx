// Errors, warnings and notes, each with a way to its place.

import { reveal } from "../shell/source.ts";
import { Prose } from "../widgets/Prose.tsx";
import type { Message, Remarks } from "./protocol.ts";

export function Messages({ remarks }: { remarks: Remarks }) {
  const line = (look: string) => (it: Message) => (
    <p class={`notice ${look}`}>
      <span>
        <Source {...it} />
        <Prose text={it.help ? `${it.message}; ${it.help}` : it.message} />
      </span>
    </p>
  );
  return (
    <div class="sim-messages">
      {remarks.notes?.length ? (
        <p class="notice">
          <span>
            <Prose text={remarks.notes.join("; ")} />
          </span>
        </p>
      ) : null}
      {remarks.errors?.map(line("bad"))}
      {remarks.warnings?.map(line("warn"))}
    </div>
  );
}

function Source({ file, line, column }: Message) {
  if (!file || !line) return null;
  const show = () => reveal({ file, line, column: column ?? undefined }, { focus: true });
  return (
    <>
      <button type="button" class="sim-link" onClick={show}>
        {file}:{line}:{column}
      </button>{" "}
    </>
  );
}
