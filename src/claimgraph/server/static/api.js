// Requests to the server, with its token.

import { byId, showProblem } from "./dom.js";

export const UNREACHABLE = "The server does not answer. What was shown as saved is safe. Start it again, and go on here.";

// An error whose message is meant for the reader.
export class Problem extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

// With a body, it is a POST: of bytes as they are, and of anything else as JSON.
export async function request(path, body) {
  const token = byId("token").value.trim();
  if (/[^!-~]/.test(token)) throw new Problem("A token is ASCII, with no spaces. Enter it again.", 401);
  const options = { headers: token ? { Authorization: `Bearer ${token}` } : {} };
  if (body !== undefined) {
    const isBytes = body instanceof ArrayBuffer;
    options.headers["Content-Type"] = isBytes ? "application/octet-stream" : "application/json";
    Object.assign(options, { method: "POST", body: isBytes ? body : JSON.stringify(body, wellFormed) });
  }
  const response = await fetch(`api/${path}`, options).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401) {
    byId("token").parentNode.hidden = false;
    throw new Problem(token ? "The token is wrong. Enter it again." : "This server needs its token. Enter it.", 401);
  }
  const { detail } = await response.json().catch(() => ({}));
  throw new Problem(typeof detail === "string" ? detail : `The server answered ${response.status}. Try again.`, response.status);
}

export async function json(path, body) {
  return (await request(path, body)).json().catch(unreachable);
}

// A handler for something that the reader does, which tells them if it fails.
export function action(work) {
  return async (...given) => {
    showProblem("");
    await told(work(...given));
  };
}

export async function told(promise) {
  try {
    return await promise;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    showProblem(error.message);
  }
}

function unreachable() {
  throw new Problem(UNREACHABLE);
}

function wellFormed(_, value) {
  return typeof value === "string" ? value.toWellFormed() : value;
}
