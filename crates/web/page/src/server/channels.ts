// A channel joins the page to a long-lived `karri lsp`, `simulate` or `browse`.

import { openSocket } from "./requests.ts";

export interface ChannelRequest {
  /** The words after `karri`, with the command first. */
  args: string[];
  /** The working folder, within the served one. */
  folder?: string;
  /** One line of the child's output, or one message of the language server. */
  onMessage: (text: string) => void;
  /** Says why, with the child's last words. It is not called after `close`. */
  onEnd: (cause: string) => void;
}

export interface Channel {
  /** One line, or one message for the language server. It may be called at once. */
  send: (text: string) => void;
  /** As Ctrl-C in a terminal. */
  interrupt: () => void;
  /** Ends the child. */
  close: () => void;
}

/** Text frames are the child's own. A binary one is an interrupt, or the cause of the end. */
export function openChannel({ args, folder, onMessage, onEnd }: ChannelRequest): Channel {
  const socket = openSocket("api/channel");
  const waiting: (string | ArrayBuffer)[] = [JSON.stringify({ args, folder })];
  let cause = "the connection to the server was lost";
  const send = (frame: string | ArrayBuffer) => {
    if (socket.readyState === WebSocket.CONNECTING) waiting.push(frame);
    else if (socket.readyState === WebSocket.OPEN) socket.send(frame);
  };
  socket.binaryType = "arraybuffer";
  socket.onopen = () => waiting.splice(0).forEach(send);
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data === "string") onMessage(data);
    else cause = new TextDecoder().decode(data);
  };
  socket.onclose = () => onEnd(cause);
  const close = () => {
    socket.onmessage = socket.onclose = null;
    // A browser complains of a socket that is closed before it opens.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  };
  return { send, interrupt: () => send(new ArrayBuffer(0)), close };
}
