// Links to files and to lines.

import type { ComponentChildren } from "preact";
import { openFile, reveal } from "../shell/source.ts";
import type { Place } from "./report.ts";

/** `folder` is the one that the run was in. Without a line there is no link. */
export function PlaceLink(props: { place: Place; folder?: string; children?: ComponentChildren }) {
  const { file, line, column } = props.place;
  if (!file || !line) return null;
  const go = () =>
    reveal({ file, line, column: column ?? undefined }, { focus: true, folder: props.folder });
  return (
    <button type="button" class="runs-link code" onClick={go}>
      {props.children ?? `${file}:${line}`}
    </button>
  );
}

export function FileLink({ path }: { path: string }) {
  return (
    <button type="button" class="runs-link code" onClick={() => openFile(path)}>
      {path}
    </button>
  );
}
