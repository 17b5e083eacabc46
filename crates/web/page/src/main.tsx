// The page.

import { start } from "./core.ts";

start();
