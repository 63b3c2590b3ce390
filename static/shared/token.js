// The access token, and the requests that carry it. It stays in the browser's storage and is never
// part of a trace's address, so it cannot leak into a shared link.

import { ApiError, apiUrl, getJson, request } from "./api.js";

const STORAGE_KEY = "tracedeck.token";

export function storedToken() {
  return localStorage.getItem(STORAGE_KEY);
}

/**
 * Takes a token, or a whole link that holds one.
 * @param {string} text
 * @returns {boolean} False if no HTTP header could hold it.
 */
export function storeToken(text) {
  const token = text.trim().replace(/^.*#token=/, "");
  const usable = /^[!-~]+$/.test(token);
  if (usable) {
    localStorage.setItem(STORAGE_KEY, token);
  }
  return usable;
}

export function forgetToken() {
  localStorage.removeItem(STORAGE_KEY);
}

/** Moves a token out of the address bar, where it would be seen, bookmarked and passed on. */
export function takeTokenFromAddress() {
  if (location.hash.startsWith("#token=")) {
    storeToken(location.hash);
    history.replaceState(null, "", location.pathname);
  }
}

export function authorization() {
  return { Authorization: `Bearer ${storedToken()}` };
}

/**
 * Whether this browser is signed in as the trace's owner. Without a token it asks nothing.
 * @param {string} traceId
 */
export async function isOwner(traceId) {
  if (!storedToken()) {
    return false;
  }
  /** @type {{owned: boolean} | ApiError} */
  const reply = await getJson(apiUrl(`traces/${traceId}`), { headers: authorization() }).catch(
    ApiError.from,
  );
  return !(reply instanceof ApiError) && reply.owned;
}

/**
 * Asks for a change to a trace.
 * @param {"POST" | "PATCH" | "DELETE"} method
 * @param {URL} url
 * @param {object} [document]
 */
export function send(method, url, document) {
  const headers = { ...authorization(), ...(document && { "Content-Type": "application/json" }) };
  const body = document ? JSON.stringify(document) : null;
  return request(url, { method, headers, body }, (response) => response.text());
}
