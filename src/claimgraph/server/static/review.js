// The open review: what the server last said of it, and what has been typed but not yet saved.

import { json, Problem, told, UNREACHABLE } from "./api.js";
import { byId, setText, showProblem } from "./dom.js";

const TYPING_PAUSE = 300;
const LOST = "Your last change was not saved. Make it again.";
const POLL = { busy: 250, idle: 2000 };

// `review` is null until the server has answered. `chosen` is a sentence's id.
export const state = { id: "", review: null, status: {}, chosen: 0, upload: "" };

const listeners = [];
const unsaved = new Map();
let line = Promise.resolve();
let creating, typingTimer, pollTimer;
let sending = 0;
let hasFailed = false;
// Typing is tried again by itself. Any other change that failed is lost, and the reader must not think it saved.
let isChangeLost = false;

export const onChange = (listener) => listeners.push(listener);
export const chosenSentence = () => state.review?.sentences.find(({ id }) => id === state.chosen);

export function changed() {
  for (const listener of listeners) listener();
}

export async function open(id, chosen = 0) {
  Object.assign(state, { id, review: null, status: {}, chosen });
  creating = null;
  hasFailed = isChangeLost = false;
  changed();
  await poll();
}

// A review comes to be with the first thing that is put into it.
export async function reviewId() {
  if (state.id) return state.id;
  creating ??= json("reviews/new", {}).finally(() => (creating = null));
  const { id } = await creating;
  if (!state.id) {
    state.id = id;
    localStorage.setItem("reviews", JSON.stringify([id, ...knownReviews()].slice(0, 100)));
    history.pushState(null, "", `#${id}`);
    for (const edit of unsaved.values()) edit.id ||= id;
  }
  return id;
}

export function knownReviews() {
  return JSON.parse(localStorage.getItem("reviews") ?? "[]");
}

export function forget(id) {
  for (const edit of unsaved.values()) if (edit.id === id) unsaved.delete(edit.path);
}

// Changes reach the server in the order in which they were made, after all that was typed before them.
// A body may be a function, which is called when its turn comes.
export async function send(path, body = {}) {
  const id = await reviewId();
  return inLine(async () => {
    isChangeLost = true;
    await saveTyping();
    const answer = await json(`reviews/${id}/${path}`, typeof body === "function" ? body() : body);
    isChangeLost = false;
    accept(id, answer);
  });
}

// Saves a field as it is typed. `path` and `saved` give its address and the server's value. Returns what shows it.
export function bind(input, path, saved, shownFor = (value) => value) {
  const property = input.type === "checkbox" ? "checked" : "value";
  let seen;
  input.addEventListener("input", () => {
    const edit = unsaved.get(path()) ?? { id: state.id, path: path(), was: seen };
    unsaved.set(path(), Object.assign(edit, { value: input[property] }));
    showSaved();
    clearTimeout(typingTimer);
    typingTimer = setTimeout(() => told(flush()), TYPING_PAUSE);
  });
  return () => {
    if (!unsaved.has(path())) seen = saved();
    const value = unsaved.get(path())?.value ?? shownFor(seen);
    if (input[property] !== (typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value)) input[property] = value;
  };
}

export async function flush() {
  if (!unsaved.size) return;
  await reviewId();
  await inLine(saveTyping);
}

export const hasUnsaved = (path) => (path ? unsaved.has(path) : unsaved.size > 0);

// A value whose answer never came may have been saved, so it is sent again before a newer one.
async function saveTyping() {
  for (const edit of [...unsaved.values()]) {
    while (unsaved.get(edit.path) === edit && edit.refused !== edit.value) {
      const value = (edit.sent ??= edit.value);
      const answer = await json(`reviews/${edit.id}/${edit.path}`, { value, was: edit.was }).catch((error) => {
        if ([404, 409, 413, 422].includes(error.status)) [edit.refused, edit.sent] = [value, null];
        throw error;
      });
      [edit.was, edit.sent] = [value, null];
      if (edit.value === value) unsaved.delete(edit.path);
      accept(edit.id, answer);
    }
  }
}

const isRefused = () => [...unsaved.values()].some((edit) => edit.refused === edit.value);

function inLine(work) {
  sending += 1;
  showSaved();
  const done = line.then(work);
  line = done.then(() => false, () => true).then((failed) => {
    hasFailed = failed;
    sending -= 1;
    showSaved();
  });
  return done;
}

function showSaved() {
  const isBehind = isRefused() || ((hasFailed || isChangeLost) && !sending);
  const words = isBehind ? "Not saved" : sending || unsaved.size ? "Saving…" : "Saved";
  setText(byId("saved"), words);
  byId("saved").dataset.state = words;
}

function accept(id, { review, status }) {
  if (id !== state.id) return;
  if (review && review.revision < state.review?.revision) return;
  if (status.problem && status.problem !== state.status.problem) showProblem(status.problem);
  const isNew = review || JSON.stringify(status) !== JSON.stringify(state.status);
  Object.assign(state, { status, review: review ?? state.review });
  if (isNew) changed();
  pollLater();
}

function pollLater() {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, state.status.is_checking || state.status.step ? POLL.busy : POLL.idle);
}

// Follows the check, and what another tab does. It also tries again what could not be saved.
export async function poll() {
  const { id, review } = state;
  if (!id) return;
  try {
    accept(id, await json(`reviews/${id}${review ? `?since=${review.revision}` : ""}`));
    const isRetried = hasFailed && !sending && unsaved.size && !isRefused();
    if (isRetried) await flush();
    if (isRetried || byId("problem").textContent === UNREACHABLE) showProblem(isChangeLost ? LOST : "");
    showSaved();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (id !== state.id) return;
    showProblem(error.message);
    if (error.status !== 404) pollLater();
  }
}

addEventListener("beforeunload", (event) => (unsaved.size || sending) && event.preventDefault());
addEventListener("focusout", () => told(flush()));
