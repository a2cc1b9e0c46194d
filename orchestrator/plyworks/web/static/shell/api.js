// Talks to the server. Paths are taken from the page's own, so that a proxy may add a prefix.

import { sentence } from "./messages.js";

const SILENCE_MILLISECONDS = 12_000; // A stream that lives says something every five seconds.
const END_MILLISECONDS = 100;

export class ApiError extends Error {
  /** The status is 0 when the server gave no answer. */
  constructor(status, problem) {
    super(sentence(problem));
    this.status = status;
    this.problem = problem;
  }

  get mayPass() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

export function queryText(query = {}) {
  const entries = query instanceof URLSearchParams ? [...query] : Object.entries(query);
  const given = entries.filter(([, value]) => value != null && value !== "" && value !== false);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const url = (path, query) => `.${path}${queryText(query)}`;

export const get = (path, options) => json("GET", path, options);
export const post = (path, body, options) => json("POST", path, { ...options, body });
export const del = (path, options) => json("DELETE", path, options);

export async function request(method, path, { body, query, signal, headers, keepalive } = {}) {
  let response;
  try {
    response = await fetch(url(path, query), {
      method,
      signal,
      keepalive,
      headers: body === undefined ? headers : { ...headers, "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
  } catch (error) {
    throw signal?.aborted ? error : new ApiError(0, { error: "the server does not answer" });
  }
  if (response.ok) return response;
  // The token may have been revoked, or its role changed, since the page was drawn.
  if ([401, 403].includes(response.status) && path !== "/api/session") dispatchEvent(new Event("refused"));
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, { error: `the server answered ${response.status}`, ...problem });
}

async function json(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

/** Resolves after a while, or as soon as the signal aborts. */
export function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, milliseconds);
    signal?.addEventListener("abort", done);
  });
}

/** Hands on each document of an event stream until its end, connecting again after an outage. */
export async function events(path, onDocument, { onError, ...options } = {}) {
  while (!options.signal?.aborted) {
    try {
      for await (const { name, data } of readEvents(await request("GET", path, options))) {
        if (name === "end") return;
        if (name === "message") onDocument(JSON.parse(data));
      }
    } catch (error) {
      if (options.signal?.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      onError?.(error);
      if (!error.mayPass) return;
    }
    await pause(1000, options.signal);
  }
}

async function* readEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let patience = SILENCE_MILLISECONDS;
  for (;;) {
    const watchdog = setTimeout(() => reader.cancel().catch(() => {}), patience);
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    clearTimeout(watchdog);
    if (done) return;
    const blocks = (unfinished + value).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const data = block.match(/^data: (.*)$/m)?.[1];
      if (data) yield { name: block.match(/^event: (.*)$/m)?.[1] ?? "message", data };
    }
    // A browser has six connections to a server for all its tabs. If tabs in the background each
    // kept one, the tab in front could not even send a move. So they come back for their news.
    // They wait only for an `end`, which follows the last document at once.
    if (patience === END_MILLISECONDS && !unfinished) return reader.cancel().catch(() => {});
    patience = document.hidden && !unfinished ? END_MILLISECONDS : SILENCE_MILLISECONDS;
  }
}
