// The frame's own views.

import { defineView, main } from "./views.ts";
import { Welcome } from "./Welcome.tsx";

export const openWelcome = defineView({
  kind: "welcome",
  group: main,
  icon: "home",
  title: () => "Welcome",
  key: () => "",
  load: async () => Welcome,
});

export const openHelp = defineView({
  kind: "help",
  icon: "help",
  title: () => "Keys",
  key: () => "",
  load: async () => (await import("./Help.tsx")).Help,
});
