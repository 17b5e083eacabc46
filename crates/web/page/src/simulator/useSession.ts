// Ties a session to its tab, to the model's files and to the marks in the editor.

import { computed, effect, untracked } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { isDirty } from "../editor/documents.ts";
import { connection, workbench } from "../server/connection.ts";
import { tree } from "../server/files.ts";
import { marks, pathFrom, reveal } from "../shell/source.ts";
import { isSideWide } from "../shell/views.ts";
import { awaitedTrace, keyOf, type Subject } from "./open.ts";
import { litPlaces } from "./places.ts";
import { Session } from "./session.ts";

export function useSession(subject: Subject): Session {
  const key = keyOf(subject);
  const stored = `simulation ${workbench.peek()?.root} ${key}`;
  const session = useMemo(() => new Session(subject, takeRecords(stored)), [key]);
  useEffect(() => {
    let hasStarted = false;
    const onHide = () => keepRecords(stored, session.records());
    addEventListener("pagehide", onHide);
    const ends = [
      effect(() => {
        if (!tree.value || (hasStarted && !session.hasModelChanged())) return;
        hasStarted = true;
        untracked(() => session.start());
      }),
      effect(() => {
        const hasEnded = typeof session.failure.peek() === "string";
        if (connection.value === "open" && hasEnded) untracked(() => session.start());
      }),
      effect(() => {
        if (awaitedTrace.value?.key !== key || !session.point.value || session.failure.value)
          return;
        const follow = awaitedTrace.value.along;
        awaitedTrace.value = undefined;
        session.command({ follow });
      }),
    ];
    return () => {
      removeEventListener("pagehide", onHide);
      for (const end of ends) end();
      session.close();
    };
  }, [session]);
  return session;
}

/** They pass from a page to the one that a reload makes of it. */
function keepRecords(key: string, records: string[]): void {
  try {
    sessionStorage.setItem(key, JSON.stringify(records));
  } catch {
    // The browser has no room for a tree of this size.
  }
}

function takeRecords(key: string): string[] {
  const records: string[] = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  sessionStorage.removeItem(key);
  return records;
}

/** The editor follows the marks only while the user is in the simulator, and not while they type. */
export function useMarks(session: Session, view: RefObject<HTMLElement | null>, isShown: boolean) {
  useEffect(() => {
    if (!isShown) return;
    let own = marks.peek().slice();
    // As one text, so that the opening of another file is no change, and the editor stays there.
    const unsaved = computed(() => session.files.value.filter(isDirty).join("\n"));
    const end = effect(() => {
      const [move, { index }] = [session.pointedAt.value, session.partner.value];
      const all = session.failure.value ? [] : litPlaces(session.point.value, move, index);
      // Unsaved edits may have moved the lines.
      const edited = unsaved.value.split("\n");
      const places = all.filter(({ file }) => !edited.includes(pathFrom("", file)));
      const isHovered = session.hovered.value !== undefined;
      const isInUse = isHovered || view.current?.contains(document.activeElement);
      const isPassive = !isInUse || isSideWide.peek();
      untracked(() => reveal(places, { isPassive }));
      own = marks.peek();
    });
    return () => {
      end();
      if (marks.peek() === own) reveal([]);
    };
  }, [session, isShown]);
}
