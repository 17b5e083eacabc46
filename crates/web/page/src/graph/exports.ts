// The picture or the trace as a file, which karri writes: a download, or a file in the folder.

import { joinPath, nameOf } from "../files/paths.ts";
import { stemOf } from "../runs/command.ts";
import { greeted } from "../server/connection.ts";
import { download, readFile, scratchPath } from "../server/files.ts";
import { Refusal } from "../server/requests.ts";
import { openFile, pathFrom } from "../shell/source.ts";
import { ask, askText } from "../widgets/dialogs.tsx";
import type { MenuItem } from "../widgets/Menu.tsx";
import { toast } from "../widgets/toasts.tsx";
import type { Request } from "./protocol.ts";
import type { Session } from "./session.ts";

type Subject = "picture" | "trace";

const FORMATS: Record<Subject, Record<string, string>> = {
  picture: { svg: "SVG", pdf: "PDF", ps: "PostScript", dot: "DOT" },
  trace: { seq: "SEQ", aut: "AUT", svg: "SVG chart", pdf: "PDF chart" },
};

export function exportMenu(session: Session, subject: Subject): MenuItem[] {
  const stem = stemOf(session.path) + (subject === "trace" ? "-trace" : "");
  const formats = Object.entries(FORMATS[subject]);
  return [
    ...formats.map(([extension, title]) => ({
      title: `Download as ${title}`,
      run: () => fetchFile(session, subject, `${nameOf(stem)}.${extension}`),
    })),
    "-",
    {
      title: "Write into the folder…",
      run: () => keep(session, subject, `${stem}.${formats[0]?.[0]}`),
    },
  ];
}

async function write(session: Session, subject: Subject, path: string): Promise<boolean> {
  const request: Request =
    subject === "trace"
      ? { do: "export-trace", path }
      : { do: "export", path, withTrace: session.trace.value !== undefined };
  return (await session.ask(request, "Exporting")).isWritten ?? false;
}

async function fetchFile(session: Session, subject: Subject, name: string): Promise<void> {
  const path = await scratchPath(name);
  if (await write(session, subject, path)) download(path);
}

export async function showChart(session: Session): Promise<void> {
  const path = await scratchPath(`${nameOf(stemOf(session.path))}-trace.svg`);
  if (await write(session, "trace", path)) openFile(path);
}

/** The tree may be cut short, or out of date. A place outside the folder is refused. */
async function exists(path: string): Promise<boolean> {
  try {
    await readFile(path);
  } catch (error) {
    const cause = error instanceof Refusal ? error.cause : undefined;
    if (cause === "missing") return false;
    if (cause !== "binary" && cause !== "too-large") throw error;
  }
  return true;
}

async function keep(session: Session, subject: Subject, value: string): Promise<void> {
  const hint = `Its extension tells the format: .${Object.keys(FORMATS[subject]).join(", .")}`;
  const question = { title: `Export the ${subject}`, label: "File", action: "Export" };
  const given = await askText({ ...question, value, hint });
  if (!given) return;
  const path = pathFrom("", given);
  if (await exists(path)) {
    const choices = [{ value: true, title: "Replace it", kind: "danger" as const }];
    if (!(await ask({ title: `${nameOf(path)} exists`, choices }))) return;
  }
  if (await write(session, subject, joinPath((await greeted).root, path))) toast(`Wrote ${path}`);
}
