// The one socket on which the server tells what changes. It opens at once, and again when lost.

import { signal } from "@preact/signals";
import type { Tree } from "./files.ts";
import { openSocket } from "./requests.ts";
import type { RunNews } from "./runs.ts";

export interface Workbench {
  /** The folder's own name. */
  name: string;
  /** Its absolute path, with links resolved. */
  root: string;
  /** A private folder that runs and channels may use too, and that ends with the server. */
  scratch: string;
  /** The folders of `-I`, which every run searches. */
  include: string[];
  version: string;
}

/** Each connection starts with `hello`, the tree and the whole history. */
export type News = ({ news: "hello" } & Workbench) | ({ news: "tree" } & Tree) | RunNews;

export const connection = signal<"connecting" | "open" | "lost">("connecting");
export const workbench = signal<Workbench | undefined>(undefined);

const RETRY_MS = 1000;
const listeners: ((news: News) => void)[] = [];
const greeting = deferred<Workbench>();

/** The first value of `workbench`. */
export const greeted = greeting.promise;

export function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve = (_: T) => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

export function listen(listener: (news: News) => void): void {
  listeners.push(listener);
}

function connect(): void {
  const socket = openSocket("api/news");
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const news: News = JSON.parse(data);
    if (news.news === "hello") {
      workbench.value = news;
      connection.value = "open";
      greeting.resolve(news);
    }
    for (const listener of listeners) listener(news);
  };
  socket.onclose = () => {
    connection.value = "lost";
    setTimeout(connect, RETRY_MS);
  };
}

connect();
