// What a file is, by its extension.

import type { IconName } from "../widgets/Icon.tsx";
import { extensionOf } from "./paths.ts";

export interface Kind {
  name: string;
  icon: IconName;
  /** Of a picture that the browser can show. */
  mediaType?: string;
  /** Said in place of the text of a file that the editor would spoil. */
  whyNoText?: string;
}

const BINARY_GRAPH = "This graph is a binary file. The operations above show what is in it.";

const KINDS: [string, Kind][] = [
  ["lnt", { name: "LNT", icon: "model" }],
  ["lotos lot lib", { name: "LOTOS", icon: "model" }],
  ["exp", { name: "EXP", icon: "model" }],
  ["aut", { name: "AUT", icon: "graph" }],
  ["fc2", { name: "FC2", icon: "graph" }],
  ["kg bcg", { name: "Graph", icon: "graph", whyNoText: BINARY_GRAPH }],
  ["mcl", { name: "MCL", icon: "formula" }],
  ["xtl", { name: "XTL", icon: "formula" }],
  ["svl", { name: "SVL", icon: "script" }],
  ["seq", { name: "SEQ", icon: "trace" }],
  ["hid hide ren rename io", { name: "Label rules", icon: "list" }],
  ["ttcn ttcn3 ttcn2 gr mp", { name: "TTCN", icon: "test" }],
  ["svg", { name: "Picture", icon: "picture", mediaType: "image/svg+xml" }],
  ["png", { name: "Picture", icon: "picture", mediaType: "image/png" }],
  ["jpg jpeg", { name: "Picture", icon: "picture", mediaType: "image/jpeg" }],
  ["dot", { name: "DOT", icon: "picture" }],
  ["layout", { name: "Layout", icon: "options" }],
  ["ps eps", { name: "PostScript", icon: "picture" }],
  ["pdf", { name: "PDF", icon: "picture", whyNoText: "A PDF opens in a viewer of your own." }],
  ["c h t f tnt fnt", { name: "C", icon: "file" }],
];

const BY_EXTENSION = new Map(
  KINDS.flatMap(([extensions, kind]) => extensions.split(" ").map((each) => [each, kind])),
);

export function kindOf(path: string): Kind {
  return BY_EXTENSION.get(extensionOf(path)) ?? { name: "Text", icon: "file" };
}

export function iconOf(path: string): IconName {
  return kindOf(path).icon;
}
