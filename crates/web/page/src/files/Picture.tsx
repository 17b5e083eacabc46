// A picture file. In an <img>, an SVG runs no script and loads nothing.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { stampOf } from "../editor/documents.ts";
import { download, readBytes } from "../server/files.ts";
import { Button, IconButton } from "../widgets/Button.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { messageOf } from "../widgets/toasts.tsx";

const ZOOM_FACTOR = 1.5;
const LEAST_WIDTH = 16;

export function Picture({ path, mediaType }: { path: string; mediaType: string }) {
  const shown = useSignal<{ address?: string; fault?: string }>({});
  const image = useRef<HTMLImageElement>(null);
  /** In pixels. Without one, the picture fits its box. */
  const width = useSignal<number | undefined>(undefined);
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
  const isFitted = width.value === undefined;
  const toggle = () => {
    width.value = isFitted ? image.current?.naturalWidth : undefined;
  };
  const zoomBy = (factor: number) => {
    width.value = Math.max(LEAST_WIDTH, (image.current?.width ?? 0) * factor);
  };
  return (
    <>
      <div class="toolbar">
        <Button kind="quiet" icon="fit" aria-pressed={isFitted} data-autofocus onClick={toggle}>
          Fit
        </Button>
        <IconButton icon="zoom-in" label="Zoom in" onClick={() => zoomBy(ZOOM_FACTOR)} />
        <IconButton icon="zoom-out" label="Zoom out" onClick={() => zoomBy(1 / ZOOM_FACTOR)} />
        <Button kind="quiet" icon="download" onClick={() => download(path)}>
          Download
        </Button>
      </div>
      <div class={isFitted ? "preview fitted" : "preview"}>
        {fault && (
          <p class="empty">
            <span>
              <Prose text={fault} />
            </span>
          </p>
        )}
        {address && (
          <img
            ref={image}
            style={{ width: width.value && `${width.value}px` }}
            src={address}
            alt={path}
            onError={() => fail("This is not a picture.")}
          />
        )}
      </div>
    </>
  );
}
