// One `karri simulate`, which answers each request in turn.

import { type Channel, openChannel } from "../server/channels.ts";
import type { Subject } from "./open.ts";
import type { Answer, Request } from "./protocol.ts";

export class Child {
  /** The answer that comes unasked. Every answer is nothing once the child has ended. */
  readonly opened: Promise<Answer | undefined>;
  private readonly waiting: ((answer?: Answer) => void)[] = [];
  private readonly channel: Channel;
  private hasEnded = false;

  constructor({ path, options }: Subject, onEnd: (cause: string) => void) {
    this.opened = this.next();
    this.channel = openChannel({
      args: ["simulate", path.startsWith("-") ? `./${path}` : path, ...options, "--channel"],
      onMessage: (text) => this.waiting.shift()?.(JSON.parse(text)),
      onEnd: (cause) => {
        this.close();
        onEnd(cause);
      },
    });
  }

  ask(request: Request): Promise<Answer | undefined> {
    if (this.hasEnded) return Promise.resolve(undefined);
    this.channel.send(JSON.stringify(request));
    return this.next();
  }

  interrupt(): void {
    this.channel.interrupt();
  }

  close(): void {
    this.hasEnded = true;
    this.channel.close();
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  private next(): Promise<Answer | undefined> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
