// Every key of the page, from the commands and from what the views say of themselves.

import "../core.ts";
import { workbench } from "../server/connection.ts";
import { address } from "../server/requests.ts";
import { allCommands, spelled, viewKeys } from "./commands.ts";
// Each describes its keys when it loads.
import "../editor/keys.ts";
import "../evidence/Evidence.tsx";
import "../simulator/keys.ts";
import "./pages.css";

export function Help() {
  const everywhere = allCommands().flatMap(({ keys, title, isLocal }): [string, string][] =>
    keys && !isLocal ? [[spelled(keys), title]] : [],
  );
  const views = [...viewKeys].sort(([one], [other]) => one.localeCompare(other));
  return (
    <article class="page help" tabIndex={-1} data-autofocus>
      {[["Everywhere", everywhere] as const, ...views].map(([view, keys]) => (
        <section key={view}>
          <h2>{view}</h2>
          <dl>
            {keys.map(([key, effect]) => (
              <div key={key}>
                <dt>{effect}</dt>
                <dd>
                  <kbd>{key}</kbd>
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
      <p class="muted">
        karri {workbench.value?.version} ·{" "}
        <a href={address("licences.txt")} target="_blank" rel="noreferrer">
          Licences of this page's libraries
        </a>
      </p>
    </article>
  );
}
