// Saving, loading and exporting.

import { iconOf } from "../files/kinds.ts";
import { extensionOf, nameOf } from "../files/paths.ts";
import { download, scratchPath, tree } from "../server/files.ts";
import { pick } from "../shell/Palette.tsx";
import { ask, askText } from "../widgets/dialogs.tsx";
import type { MenuItem } from "../widgets/Menu.tsx";
import type { Answer } from "./protocol.ts";
import type { Session } from "./session.ts";

const stemOf = (session: Session) => session.subject.path.replace(/\.[^./]*$/, "");

/** For a dialog, which stays open and says why. */
function refuseErrors(answer: Answer | undefined): void {
  if (!answer) throw new Error("The simulator is not running.");
  const [error] = answer.errors ?? [];
  if (error) throw new Error([error.message, error.help].filter(Boolean).join("; "));
}

async function save(session: Session, title: string, extension: string): Promise<void> {
  const use = async (path: string) => {
    if (tree.peek()?.entries.some((entry) => entry.path === path)) {
      const choices = [{ value: true, title: "Replace it", kind: "danger" as const }];
      if (!(await ask({ title: `${path} exists`, choices }))) throw new Error("Nothing was saved.");
    }
    refuseErrors(await session.command({ save: path }));
  };
  const value = `${stemOf(session)}${extension}`;
  await askText({ title, label: "File", value, action: "Save", use });
}

async function exportAs(session: Session, extension: string): Promise<void> {
  const path = await scratchPath(`${nameOf(stemOf(session))}-path.${extension}`);
  const answer = await session.enqueue(() => session.ask({ save: path }));
  refuseErrors(answer);
  if (answer?.notes) download(path);
}

/** A file may have any name. Those of the usual extension come first, and of them the model's own. */
function open(session: Session, title: string, extension: "sim" | "seq"): Promise<void> {
  const rank = (path: string) =>
    extensionOf(path) === extension ? 1 + Number(path.startsWith(stemOf(session))) : 0;
  const files = () => (tree.value?.entries ?? []).filter((it) => !it.isFolder).map((it) => it.path);
  const choice = (path: string) => ({
    title: path,
    icon: iconOf(path),
    run: () => session.command(extension === "sim" ? { resume: path } : { load: path }),
  });
  return pick(title, () =>
    files()
      .sort((one, other) => rank(other) - rank(one))
      .map(choice),
  );
}

async function clear(session: Session): Promise<void> {
  const choices = [{ value: true, title: "Forget them", kind: "danger" as const }];
  if (await ask({ title: "Forget every path tried?", choices })) await session.start(false);
}

export function fileItems(session: Session): MenuItem[] {
  const chart = (format: string): MenuItem => ({
    title: `Download the chart as ${format}`,
    icon: "download",
    run: () => exportAs(session, format.toLowerCase()),
  });
  return [
    {
      title: "Save the simulation…",
      icon: "save",
      hint: "every path",
      run: () => save(session, "Save the simulation", ".sim"),
    },
    {
      title: "Resume a simulation…",
      icon: "upload",
      run: () => open(session, "Resume a simulation", "sim"),
    },
    "-",
    {
      title: "Save the path…",
      icon: "save",
      hint: ".seq, .aut, .svg, .pdf",
      run: () => save(session, "Save the path to here", "-path.seq"),
    },
    { title: "Follow a trace…", icon: "trace", run: () => open(session, "Follow a trace", "seq") },
    chart("SVG"),
    chart("PDF"),
    "-",
    { title: "Forget every path…", icon: "delete", run: () => clear(session) },
  ];
}
