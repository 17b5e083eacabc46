// JSON-RPC with one `karri lsp`, for as long as it lives.

import { type Channel, openChannel } from "../server/channels.ts";

interface Message {
  id?: number;
  method?: string;
  params?: never;
  result?: never;
  error?: { message: string };
}

export class Session {
  private readonly channel: Channel;
  private readonly pending = new Map<number, (answer: Message) => void>();
  private asked = 0;

  constructor(
    private readonly listeners: Record<string, (params: never) => void>,
    onEnd: (cause: string) => void,
  ) {
    this.channel = openChannel({
      args: ["lsp"],
      onMessage: (text) => this.receive(JSON.parse(text)),
      onEnd: (cause) => {
        const error = { message: `the language server has stopped: ${cause}` };
        for (const settle of this.pending.values()) settle({ error });
        onEnd(cause);
      },
    });
  }

  request<Result>(method: string, params: object): Promise<Result | null> {
    const id = ++this.asked;
    this.send({ id, method, params });
    return new Promise((resolve, reject) => {
      this.pending.set(id, ({ result, error }) =>
        error ? reject(new Error(error.message)) : resolve(result ?? null),
      );
    });
  }

  notify(method: string, params: object): void {
    this.send({ method, params });
  }

  private send(message: object): void {
    this.channel.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  private receive(message: Message): void {
    const { id, method, params } = message;
    if (method !== undefined) {
      this.listeners[method]?.(params as never);
      if (id !== undefined) this.send({ id, result: null });
    } else if (id !== undefined) {
      this.pending.get(id)?.(message);
      this.pending.delete(id);
    }
  }
}
