// A picture file. In an <img>, an SVG runs no script and loads nothing.

import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { stampOf } from "../editor/documents.ts";
import { download, readBytes } from "../server/files.ts";
import { Button } from "../widgets/Button.tsx";
import { messageOf } from "../widgets/toasts.tsx";

export function Picture({ path, mediaType }: { path: string; mediaType: string }) {
  const shown = useSignal<{ address?: string; fault?: string }>({});
  const isFitted = useSignal(true);
  const fail = (error: unknown) => {
    shown.value = { fault: messageOf(error) };
  };
  useLayoutEffect(() => {
    let isWanted = true;
    readBytes(path).then((bytes) => {
      if (!isWanted) return;
      shown.value = { address: URL.createObjectURL(new Blob([bytes], { type: mediaType })) };
    }, fail);
    return () => {
      isWanted = false;
      URL.revokeObjectURL(shown.value.address ?? "");
    };
  }, [path, stampOf(path)]);

  const { address, fault } = shown.value;
  const toggle = () => {
    isFitted.value = !isFitted.value;
  };
  return (
    <>
      <div class="toolbar">
        <Button
          kind="quiet"
          icon="fit"
          aria-pressed={isFitted.value}
          data-autofocus
          onClick={toggle}
        >
          Fit
        </Button>
        <Button kind="quiet" icon="download" onClick={() => download(path)}>
          Download
        </Button>
      </div>
      <div class={isFitted.value ? "preview fitted" : "preview"}>
        {fault && <p class="empty">{fault}</p>}
        {address && <img src={address} alt={path} onError={() => fail("This is not a picture.")} />}
      </div>
    </>
  );
}
