// Starts `karri lsp`, which does all the work.

import { type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const languages = ["lotos", "lnt", "mcl", "karri"];
const schemes = ["file", "untitled"];

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("karri.path")) {
        await deactivate();
        await start();
      }
    }),
  );
  await start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.dispose();
  }
}

async function start(): Promise<void> {
  const settings = workspace.getConfiguration("karri");
  const command = settings.get<string>("path") || "karri";
  client = new LanguageClient(
    "karri",
    { command, args: ["lsp"] },
    {
      documentSelector: languages.flatMap((language) => schemes.map((scheme) => ({ language, scheme }))),
      initializationOptions: { include: settings.get("include") },
      synchronize: { configurationSection: "karri" },
    },
  );
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(`Cannot run "${command} lsp". Put karri on your PATH, or set karri.path.`);
  }
}
