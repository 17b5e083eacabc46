// All that the page starts with. A module that is imported for its own sake adds a view or commands.
//
// Each module that is loaded later imports this one. The bundler then keeps all this in one file,
// and does not cut it into a piece, and a request, for each set of views that share a part.

import "./theme.css";
import "./graph/open.ts";
import "./simulator/open.ts";
import "./runs/OperationBar.tsx";

export { start } from "./shell/start.tsx";
