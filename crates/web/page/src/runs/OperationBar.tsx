// The operations of one file: buttons for the common ones, and a menu of all.

import { cancelRun } from "../server/runs.ts";
import { addCommand } from "../shell/commands.ts";
import { setFileOperations } from "../shell/operations.ts";
import { Button } from "../widgets/Button.tsx";
import { MenuButton, type MenuItem } from "../widgets/Menu.tsx";
import type { Operation } from "./operation.ts";
import { isCommon, operationsFor } from "./operations.ts";
import { shownRun, showResults } from "./pane.ts";
import { choose, openForm, start } from "./start.tsx";
import { taskOf } from "./task.ts";
import "./runs.css";

function menu(path: string, runsAtOnce: (operation: Operation) => boolean): MenuItem[] {
  return operationsFor(path).flatMap((operation, index, all) => {
    const item = {
      title: runsAtOnce(operation) ? operation.title : `${operation.title}…`,
      icon: operation.icon,
      hint: operation.explanation,
      run: () => (runsAtOnce(operation) ? choose : openForm)(operation, path),
    };
    return index > 0 && all[index - 1]?.group !== operation.group ? ["-" as const, item] : [item];
  });
}

function OperationBar({ path }: { path: string }) {
  const operations = operationsFor(path);
  if (operations.length === 0) return null;
  return (
    <fieldset class="toolbar runs-bar" aria-label="Operations">
      {operations
        .filter((operation) => isCommon(operation, path))
        .map((operation) => (
          <Button
            key={operation.id}
            kind="quiet"
            icon={operation.icon}
            title={operation.explanation}
            onClick={() => choose(operation, path)}
          >
            {operation.title}
          </Button>
        ))}
      <MenuButton label="More" items={() => menu(path, () => false)} />
    </fieldset>
  );
}

setFileOperations({
  Bar: OperationBar,
  menuOf: (path) => menu(path, (operation) => isCommon(operation, path) && !operation.asks),
});
addCommand({ title: "Show the results", run: () => showResults() });

const shownTask = () => shownRun.value && taskOf(shownRun.value);

addCommand({
  title: "Run again",
  keys: "Alt-r",
  isEnabled: () => shownTask() !== undefined,
  run: () => {
    const task = shownTask();
    // The cursor stays in the text that is being mended.
    if (task) start(task, false);
  },
});
addCommand({
  title: "Cancel the run",
  keys: "Alt-c",
  isEnabled: () => shownRun.value !== undefined && !shownRun.value.result.value,
  run: () => shownRun.value && cancelRun(shownRun.value.id),
});
