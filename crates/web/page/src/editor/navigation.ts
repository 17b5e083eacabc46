// From a name to its definition and its uses, and from a file to what it defines.

import "../core.ts";
import type { EditorView } from "@codemirror/view";
import type { Location, SymbolInformation } from "vscode-languageserver-types";
import { extensionOf, nameOf } from "../files/paths.ts";
import { readFile } from "../server/files.ts";
import { pick } from "../shell/Palette.tsx";
import { goTo } from "../shell/source.ts";
import { toast } from "../widgets/toasts.tsx";
import { documents } from "./documents.ts";
import { askAbout, askAboutText, pathOf } from "./language-server.ts";
import { positionOf } from "./positions.ts";

export function atCursor({ state }: EditorView) {
  return { position: positionOf(state.doc, state.selection.main.head) };
}

function visit({ uri, range }: Location): void {
  goTo(pathOf(uri), range.start);
}

export async function goToDefinition(path: string, view: EditorView): Promise<void> {
  const [found] = (await askAbout<Location[]>(path, "definition", atCursor(view))) ?? [];
  if (found) visit(found);
  else toast("No definition is known for what is at the cursor.");
}

async function linesOf(path: string): Promise<string[]> {
  const open = documents.peek().get(path)?.text.peek();
  return (open ?? (await readFile(path).catch(() => ({ text: "" }))).text).split("\n");
}

export async function findUses(path: string, view: EditorView): Promise<void> {
  const params = { ...atCursor(view), context: { includeDeclaration: true } };
  const uses = await askAbout<Location[]>(path, "references", params);
  if (!uses?.length) return toast("There is no name at the cursor.");
  const lines = new Map<string, string[]>();
  for (const { uri } of uses) lines.set(uri, lines.get(uri) ?? (await linesOf(pathOf(uri))));
  const choices = uses.map((use) => {
    const { line } = use.range.start;
    const title = `${nameOf(pathOf(use.uri))}:${line + 1}`;
    return { title, hint: lines.get(use.uri)?.[line]?.trim(), run: () => visit(use) };
  });
  await pick(`Go to one of ${uses.length} uses`, () => choices);
}

export async function goToSymbol(path: string): Promise<void> {
  const symbols = await askAbout<SymbolInformation[]>(path, "documentSymbol");
  const choices = (symbols ?? []).map(({ name, containerName, location }) => ({
    title: name,
    hint: containerName,
    run: () => visit(location),
  }));
  await pick("Go to a definition in this file", () => choices);
}

/** The language server writes a built-in library out when asked where an import of it leads. */
export async function libraryPath(file: string): Promise<string> {
  const name = file.replace(/\.[^.]*$/, "");
  const [importer, text] =
    extensionOf(file) === "lnt"
      ? ["importer.lnt", `module importer (\n${name}) is end module`]
      : [
          "importer.lotos",
          `specification S : noexit library\n${name} endlib behaviour stop endspec`,
        ];
  const found = await askAboutText<Location[]>(importer, text, "definition", {
    line: 1,
    character: 0,
  });
  if (!found?.[0]) throw new Error(`the built-in library ${file} cannot be shown`);
  return pathOf(found[0].uri);
}
