// Requests to the server. The token leads every path: a cookie would also go to the host's other ports.

const token = new URLSearchParams(location.search).get("token") ?? "";

/** Why the server refused, or `unreachable` if it did not answer. */
export type Cause =
  "changed" | "exists" | "missing" | "binary" | "too-large" | "outside" | "other" | "unreachable";

/** Its message is for the user. */
export class Refusal extends Error {
  constructor(
    override readonly cause: Cause,
    message: string,
  ) {
    super(message);
  }
}

type Query = Record<string, string>;

/** The address of one of the server's resources, such as `licences.txt`. */
export function address(resource: string, query: Query = {}): string {
  const url = new URL(`/${encodeURIComponent(token)}/${resource}`, location.href);
  url.search = new URLSearchParams(query).toString();
  return url.href;
}

export function openSocket(resource: string): WebSocket {
  return new WebSocket(address(resource).replace(/^http/, "ws"));
}

export async function respond(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Refusal("unreachable", "the server does not answer");
  });
  if (response.ok) return response;
  const text = await response.text();
  if (response.headers.get("content-type") !== "application/json") throw new Refusal("other", text);
  const { cause, message }: { cause: Cause; message: string } = JSON.parse(text);
  throw new Refusal(cause, message);
}

export async function get<T>(resource: string, query?: Query): Promise<T> {
  return (await respond(address(resource, query))).json();
}

export async function post<T>(resource: string, body: object): Promise<T> {
  const headers = { "content-type": "application/json" };
  const init = { method: "POST", headers, body: JSON.stringify(body) };
  return (await respond(address(resource), init)).json();
}
