// One `karri browse`, as requests that each get a promise of their reply.

import { folderOf, nameOf } from "../files/paths.ts";
import { type Channel, openChannel } from "../server/channels.ts";
import type { Reply, Request } from "./protocol.ts";

export class Link {
  private readonly channel: Channel;
  private readonly waiting: ((reply: Reply) => void)[] = [];
  /** The reply to everything, once the child is gone. */
  private ending?: Reply;

  constructor(path: string, options: string[], onEnd: (cause: string) => void) {
    this.channel = openChannel({
      args: ["browse", `./${nameOf(path)}`, ...options],
      folder: folderOf(path),
      onMessage: (text) => this.waiting.shift()?.(JSON.parse(text)),
      onEnd: (cause) => {
        this.end({ errors: [{ message: cause }] });
        onEnd(cause);
      },
    });
  }

  ask(request: Request): Promise<Reply> {
    if (this.ending) return Promise.resolve(this.ending);
    this.channel.send(JSON.stringify(request));
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  interrupt(): void {
    this.channel.interrupt();
  }

  close(): void {
    this.channel.close();
    this.end({});
  }

  private end(reply: Reply): void {
    this.ending = reply;
    for (const resolve of this.waiting.splice(0)) resolve(reply);
  }
}
