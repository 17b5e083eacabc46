// What stands above the panes while they are not of the text in the editor.

import { isDirty, saveAll } from "../editor/documents.ts";
import { Button } from "../widgets/Button.tsx";
import { attempt } from "../widgets/toasts.tsx";
import { askForOptions } from "./actions.ts";
import { Messages } from "./Messages.tsx";
import type { Answer } from "./protocol.ts";
import type { Session } from "./session.ts";

export function Unsaved({ session }: { session: Session }) {
  const file = session.files.value.find(isDirty);
  if (!file || session.failure.value) return null;
  return (
    <p class="notice warn">
      <span>This is {file} as it was last saved.</span>
      <span class="spacer" />
      <Button onClick={() => attempt(saveAll)}>Save and simulate</Button>
    </p>
  );
}

function limitNotes({ limit }: Answer): string[] {
  if (!limit) return [];
  return [`Reading it was stopped${limit === "interrupt" ? "" : ` at the limit on ${limit}`}.`];
}

export function Failure({ session }: { session: Session }) {
  const failure = session.failure.value;
  if (!failure) return null;
  const hasEnded = typeof failure === "string";
  return (
    <div class="sim-failure" role="alert">
      <p class="notice bad">
        <span>
          <b>{hasEnded ? "The simulator has stopped." : "The model cannot be simulated."}</b>
          {session.point.value?.node ? " Your paths are kept." : ""}
        </span>
        <span class="spacer" />
        {!hasEnded && <Button onClick={() => askForOptions(session)}>Options…</Button>}
        <Button onClick={() => session.start()}>Try again</Button>
      </p>
      {hasEnded ? (
        <pre class="notice bad sim-messages">{failure}</pre>
      ) : (
        <Messages remarks={{ errors: failure.errors, notes: limitNotes(failure) }} />
      )}
    </div>
  );
}
