// The tab of a file: its operations, then its text, its picture, or why it has neither.

import "../core.ts";
import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Document } from "../editor/document.ts";
import { documentOf } from "../editor/documents.ts";
import { Editor } from "../editor/Editor.tsx";
import { saveAndWriteOn } from "../editor/saving.tsx";
import { download } from "../server/files.ts";
import { fileOperations } from "../shell/operations.ts";
import { Guarded, Waiting } from "../shell/TabGroup.tsx";
import { focusGroup, main, side } from "../shell/views.ts";
import { Button, IconButton } from "../widgets/Button.tsx";
import { Icon } from "../widgets/Icon.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { iconOf, kindOf } from "./kinds.ts";
import type { FileProps } from "./open.ts";
import { Picture } from "./Picture.tsx";
import { isOutside } from "./paths.ts";

export function FileView({ path, isExample }: FileProps) {
  const { mediaType, whyNoText } = kindOf(path);
  const Bar = fileOperations.value?.Bar;
  if (mediaType) return <Picture path={path} mediaType={mediaType} />;
  return (
    <>
      <Guarded>{Bar && !isOutside(path) && <Bar path={path} />}</Guarded>
      {isExample && <FirstSteps />}
      {whyNoText ? <Unshown path={path} reason={whyNoText} /> : <Contents path={path} />}
    </>
  );
}

function FirstSteps() {
  const isDismissed = useSignal(false);
  const dismiss = () => {
    isDismissed.value = true;
    focusGroup(main);
  };
  return (
    <p class="notice tip" hidden={isDismissed.value || side.tabs.value.length > 0}>
      <Icon name="info" />
      <span class="spacer">
        This copy is yours. Choose an operation above, or edit the text: errors show as you type.
      </span>
      <IconButton icon="close" label="Dismiss the tip" onClick={dismiss} />
    </p>
  );
}

function Contents({ path }: { path: string }) {
  const document = useMemo(() => documentOf(path), [path]);
  const refusal = document.refusal.value;
  if (document.isLoaded.value) {
    return (
      <>
        <Conflict document={document} />
        {document.isDraftRefused.value && (
          <p class="notice warn" role="alert">
            The browser has no room for this unsaved text. Save it before you reload the page.
          </p>
        )}
        <Editor document={document} />
      </>
    );
  }
  if (!refusal) return <Waiting />;
  if (refusal.cause === "binary" || refusal.cause === "too-large") {
    return <Unshown path={path} reason={refusal.message} />;
  }
  return (
    <div class="empty">
      <Icon name="warning" />
      <p>
        <Prose text={refusal.message} />
      </p>
    </div>
  );
}

function Unshown({ path, reason }: { path: string; reason: string }) {
  return (
    <div class="empty">
      <Icon name={iconOf(path)} />
      <p>
        <Prose text={reason} />
      </p>
      <Button icon="download" onClick={() => download(path)}>
        Download
      </Button>
    </div>
  );
}

function Conflict({ document }: { document: Document }) {
  const conflict = document.conflict.value;
  if (!conflict) return null;
  const [news, way] =
    conflict === "missing"
      ? ["This file is no longer on the disk.", "Save it again"]
      : ["This file has changed on the disk, and here too.", "Choose which to keep…"];
  return (
    <p class="notice warn" role="alert">
      <Icon name="warning" />
      <span class="spacer">{news}</span>
      <Button onClick={() => saveAndWriteOn(document)}>{way}</Button>
    </p>
  );
}
