// The page. A module that is imported for its own sake adds a view or commands to the frame.

import "./theme.css";
import "./graph/open.ts";
import "./simulator/open.ts";
import "./runs/OperationBar.tsx";
import { start } from "./shell/start.tsx";

start();
