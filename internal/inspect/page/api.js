// Requests to tenon inspect, each with the token.

/** An error that tenon inspect answered with. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Takes the token, or a ticket for it, out of the address. It is kept for the other tabs of this port. */
export async function signIn() {
  const [, kind, secret] = location.hash.match(/^#(token|ticket)=(\w+)/) ?? [];
  if (!kind) return;
  history.replaceState(null, "", "#tools");
  const token = kind === "token" ? secret : await post("/token", secret).then((r) => r.json(), () => null);
  if (token) localStorage.setItem("token", token);
}

async function post(path, request, signal) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(request), signal });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

export const ask = async (name, request = {}, signal) => (await post(`/api/${name}`, request, signal)).json();

/** Yields each line of a reply as it comes. */
export async function* follow(name, request = {}, signal) {
  const reader = (await post(`/api/${name}`, request, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let partial = ""; ; ) {
    const { value, done } = await reader.read();
    if (done) return;
    const lines = value.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Returns a function like ask, whose every call gives up the one before. That one never settles. */
export function latest(name) {
  let controller;
  return (request) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    return ask(name, request, signal).catch((error) => (signal.aborted ? new Promise(() => {}) : Promise.reject(error)));
  };
}
