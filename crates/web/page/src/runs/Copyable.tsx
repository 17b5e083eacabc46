// A command or a formula, with a button that copies it.

import { workbench } from "../server/connection.ts";
import { IconButton } from "../widgets/Button.tsx";
import { toast, toastError } from "../widgets/toasts.tsx";
import { type Command, lineOf } from "./command.ts";

export function CommandLine({ command }: { command: Command }) {
  return <Copyable name="Command" text={lineOf(command, workbench.value?.include)} />;
}

export function Copyable({ name, text }: { name: string; text: string }) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied"), toastError);
  return (
    <figure class="runs-copyable" aria-label={name}>
      <code>{unbroken(text)}</code>
      <IconButton icon="copy" label={`Copy the ${name.toLowerCase()}`} onClick={copy} />
    </figure>
  );
}

/** A browser would end a line at the dashes of an option. */
const unbroken = (text: string) =>
  text.split(/(?<= )(--[a-z-]+)/).map((it, at) => (at % 2 ? <span key={at}>{it}</span> : it));
