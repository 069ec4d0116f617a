// Requests to heartwatch. The browser adds the token that it asked for when the page opened, or a
// proxy's cookie.

import { ZONE } from "./format.js";

const PATIENCE_MS = 10_000;

/** For what reads or changes much of a large fleet. */
export const SLOW = { patience: 120_000 };

/** Where heartwatch is, with a proxy's sub-path and without any password. */
export const BASE = new URL(".", location.origin + location.pathname);

/** How a request is refused once a sign-in has lapsed, whichever way the proxy says so. */
export const SIGNED_OUT = "you are signed out";

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? error.message : "no answer");

/**
 * For `catch`: turns one kind of refusal into a value.
 * @template T @param {number} status @param {(message: string) => T} value
 */
export const when = (status, value) => (/** @type {unknown} */ error) => {
  if (error instanceof Refusal && error.status === status) return value(error.message);
  throw error;
};

/** @typedef {{body?: object, headers?: Record<string, string>, patience?: number}} Options */

/** @param {string} method @param {string} path @param {Options} options */
export async function request(method, path, { body, headers, patience = PATIENCE_MS } = {}) {
  const limit = new AbortController();
  setTimeout(() => limit.abort(), patience);
  const response = await fetch(new URL(`api/${path}`, BASE), {
    method,
    headers,
    body: JSON.stringify(body),
    signal: limit.signal,
    redirect: "manual",
  });
  if (response.ok) return response;
  // A proxy's own error page is not JSON.
  const { error, code } = await response.json().catch(() => ({}));
  const byProxy =
    response.type === "opaqueredirect" || (!code && [401, 403].includes(response.status));
  if (byProxy || code === "not-signed-in") throw new Refusal(401, SIGNED_OUT);
  throw new Refusal(response.status, error ?? `HTTP ${response.status}`);
}

/** @param {string} method @param {string} path @param {Options} [options] @returns {Promise<any>} */
export const call = async (method, path, options) => (await request(method, path, options)).json();

/** @param {string} path @param {Record<string, string | number>} query Empty values are left out. */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== "");
  return `${path}?${given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&")}`;
}

/** @param {string} path @param {Record<string, string | number>} query @param {Options} [options] */
export const get = (path, query = {}, options) => call("GET", withQuery(path, query), options);

/** @param {string} id */
export const agentPath = (id) => `agents/${encodeURIComponent(id)}`;

/** @param {string} id @returns {Promise<import("./types.js").Agent | null>} */
export const getAgent = (id) => get(agentPath(id)).catch(when(404, () => null));

/**
 * What every view needs: the time, the caller's role, warnings, and how many are down.
 * @param {string} cause Its `shown` is how many agents this one explains.
 * @returns {Promise<import("./types.js").Overview>}
 */
export const getService = (cause = "heartwatch") => get("overview", { limit: 1, cause });

/**
 * In the reader's time zone, or in UTC if the server does not know that.
 * @param {string} method @param {string} path @param {Record<string, string>} query @param {Options} [options]
 */
export const inZone = (method, path, query, options = SLOW) =>
  call(method, withQuery(path, { ...query, timezone: ZONE }), options).catch(
    when(400, () => call(method, withQuery(path, query), options)),
  );

/** @param {Record<string, string>} query @returns {Promise<import("./types.js").Report>} */
export const getReport = (query) => inZone("GET", "report/summary", query);
