// Each icon is one stroked path in a square of 24.

const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const RING = circle(12, 12, 9);
const SHEET = "M6 3h8l5 5v13H6zM14 3v5h5";
const FOLDER = "M3 5h6l2 3h10v11H3z";
const FRAME = "M3 4h18v16H3z";
const LENS = `${circle(10.5, 10.5, 6.5)}M15.5 15.5 21 21`;

export const ICONS = {
  add: "M12 5v14M5 12h14",
  back: "M19 12H5M11 6l-6 6 6 6",
  chart: "M6 3v18M18 3v18M6 8h12M15 5.5 18 8l-3 2.5M18 16H6M9 13.5 6 16l3 2.5",
  check: "M4 12.5 9.5 18 20 6",
  "chevron-down": "M6 9l6 6 6-6",
  "chevron-right": "M9 6l6 6-6 6",
  "chevron-up": "M6 15l6-6 6 6",
  close: "M6 6l12 12M18 6 6 18",
  compare: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  deadlock: `${RING}M7.5 12h9`,
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  download: "M12 4v11M7 11l5 5 5-5M4 20h16",
  edit: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  error: `${RING}M9 9l6 6M15 9l-6 6`,
  file: SHEET,
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  folder: FOLDER,
  formula: "M12 3l9 9-9 9-9-9zM8.5 12l2.5 2.5 4.5-5",
  forward: "M5 12h14M13 6l6 6-6 6",
  graph: `${circle(12, 5, 2.5)}${circle(5, 19, 2.5)}${circle(19, 19, 2.5)}M11 7.5 6 16.5M13 7.5l5 9M7.5 19h9`,
  help: `${RING}M9.3 9.5a2.7 2.7 0 1 1 4 2.4c-.9.5-1.3 1-1.3 1.9M12 17v.1`,
  history: `${RING}M12 7v5l3.5 2`,
  home: "M3 11l9-8 9 8M5.5 9v11h13V9",
  info: `${RING}M12 11v6M12 7.5v.1`,
  list: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  model: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  more: `${circle(5, 12, 0.8)}${circle(12, 12, 0.8)}${circle(19, 12, 0.8)}`,
  narrow: "M20 4l-6 6M14 5v5h5M4 20l6-6M5 14h5v5",
  "new-file": `${SHEET}M12.5 11.5v6M9.5 14.5h6`,
  "new-folder": `${FOLDER}M12 11v5M9.5 13.5h5`,
  options: `M4 7h8M17 7h3M4 17h3M12 17h8${circle(14.5, 7, 2.5)}${circle(9.5, 17, 2.5)}`,
  picture: `${FRAME}M3 17l5-5 4 4 3-3 6 6${circle(16, 8.5, 1)}`,
  random: "M4 4h16v16H4zM8.5 8.5v.1M15.5 8.5v.1M12 12v.1M8.5 15.5v.1M15.5 15.5v.1",
  redo: "M15 4l5 5-5 5M20 9H10a5.5 5.5 0 0 0 0 11h3",
  remove: "M5 12h14",
  restart: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13",
  results: "M4 4v16h16M8 15l4-5 3 3 5-7",
  run: "M7 4l13 8-13 8z",
  save: "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6",
  script: `${FRAME}M7 9l3 3-3 3M13 15h4`,
  search: LENS,
  sidebar: `${FRAME}M9 4v16`,
  simulate: `${RING}M10 8.5l5.5 3.5-5.5 3.5z`,
  source: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  stop: "M6 6h12v12H6z",
  sun: `${circle(12, 12, 4)}M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5`,
  test: "M9 3h6M10 3v6L4.5 19a1.3 1.3 0 0 0 1.2 2h12.6a1.3 1.3 0 0 0 1.2-2L14 9V3M7 15h10",
  trace: `${circle(5, 6, 2)}${circle(19, 18, 2)}M7 6h9a3 3 0 0 1 0 6H8a3 3 0 0 0 0 6h9`,
  undo: "M9 4 4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  upload: "M12 16V5M7 9l5-5 5 5M4 20h16",
  warning: "M12 4l10 16H2zM12 10v4.5M12 17.2v.1",
  widen: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  "zoom-in": `${LENS}M10.5 8v5M8 10.5h5`,
  "zoom-out": `${LENS}M8 10.5h5`,
};

export type IconName = keyof typeof ICONS;
