// Joins the page's parts: its address, its fields, the check, the exports and the keys.

import { action, json, Problem, request, told } from "./api.js";
import { ask, byId, counted, draw, element, setText, showProblem } from "./dom.js";
import { backToQueue, reveal, step } from "./queue.js";
import { bind, chosenSentence, flush, forget, hasUnsaved, onChange, open, poll, send, state } from "./review.js";
import { decide, startEditing } from "./sentence.js";
import { deleteReview, showShelf } from "./shelf.js";
import { uploading } from "./uploads.js";

const EMPTY = { title: "", typed: "", question: "", evidence: "", use_sources: true, use_wikipedia: true };
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  1: () => decide(0),
  2: () => decide(1),
  3: () => decide(2),
  n: () => byId("note").focus(),
  e: startEditing,
  s: () => byId("query").focus(),
};
const ARROWS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

const fields = () => state.review?.fields ?? EMPTY;
const showFields = Object.entries(EMPTY).map(([name, empty]) =>
  bind(byId(name), () => `${empty === true ? "switches" : "fields"}/${name}`, () => fields()[name], (value) => value ?? ""),
);

function progress({ review, status, upload }) {
  const claims = review?.sentences.filter((own) => own.group !== "skipped" || own.is_due) ?? [];
  const due = claims.filter((own) => own.is_due).length;
  const read = review?.sources.filter((own) => own.state !== "waiting").length;
  if (upload) return [`${upload}…`];
  if (status.step && read < review.sources.length) return [`${status.step} (file ${read + 1} of ${review.sources.length})…`, read / review.sources.length];
  if (status.step) return [`${status.step}…`];
  if (status.is_checking) return [`${claims.length - due} of ${claims.length} checked…`, 1 - due / (claims.length || 1)];
  if (!review?.has_draft || fields().typed !== null) return ["", null];
  if (!claims.length) return ["The text makes no statement that can be checked.", null];
  return [due ? `${due} of ${counted(claims.length, "claim")} still to check.` : `${counted(claims.length, "claim")} checked.`, null];
}

function notice([heading, messages]) {
  const list = element("ul", {}, ...messages.map((message) => element("li", { dir: "auto" }, message)));
  const summary = element("summary", {}, `${heading} (${messages.length})`);
  return element("details", { className: "notice", open: messages.length < 3 }, summary, list);
}

onChange(() => {
  const { id, review, status } = state;
  const isTyping = fields().typed !== null || hasUnsaved("fields/typed");
  for (const show of showFields) show();
  document.title = review ? `${review.name} · claimgraph` : "claimgraph";
  document.body.classList.toggle("reviewing", Boolean(review?.has_draft));
  setText(document.querySelector("h1"), review?.has_draft ? review.name : "Check a text against its sources");
  byId("title").placeholder = review?.name ?? "";
  byId("about").hidden = !id;
  byId("home").hidden = !id;
  byId("reviews").hidden = byId("shelf-heading").hidden = Boolean(id);
  byId("text-pane").hidden = !isTyping;
  byId("cancel-typed").hidden = !review?.has_draft;
  byId("edit-all").hidden = isTyping;
  byId("downloads").hidden = !review?.has_draft;
  if (!status.is_checking && document.activeElement === byId("stop")) byId("check").focus();
  byId("stop").hidden = !status.is_checking;
  const [words, share] = progress(state);
  setText(byId("status"), words);
  byId("progress").hidden = share === null;
  if (typeof share === "number") byId("progress").value = share;
  else byId("progress").removeAttribute("value");
  const notices = Object.entries(review?.notices ?? {}).filter(([, messages]) => messages.length);
  draw(byId("notices"), notices, () => notices.map(notice));
});

const check = action(async () => {
  if (!state.id && !hasUnsaved()) throw new Problem("There is no text to check. Paste one, or choose a file.");
  await uploading;
  byId("typed").readOnly = true;
  try {
    await flush();
    if (hasUnsaved()) throw new Problem("What you typed is not saved. Copy it, and reload the page.");
    state.status = {};
    await send("check");
  } finally {
    byId("typed").readOnly = false;
  }
  byId("sources-pane").open = !hasEvidence();
});

function hasEvidence() {
  const isOffered = (id) => byId(id).checked && !byId(id).parentNode.hidden;
  const hasFiles = state.review.sources.some((own) => ["read", "waiting"].includes(own.state));
  return hasFiles || fields().evidence.trim() || isOffered("use_sources") || isOffered("use_wikipedia");
}

async function download(format) {
  await flush();
  const response = await request(`reviews/${state.id}/export/${format}`);
  const name = `${state.review.name.replace(/\.\w{2,4}$/, "")} (checked).${format}`;
  const link = element("a", { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  showProblem(response.headers.get("X-Warning"));
}

// The address is #REVIEW, #REVIEW/SENTENCE, or #REVIEW/check to start the check.
async function followAddress() {
  const [id, rest] = location.hash.slice(1).split("/");
  await told(flush());
  if (hasUnsaved() && id !== state.id) {
    const answer = await ask("Some of what you typed here is not saved. Leave all the same?", "Stay", "Leave");
    if (answer !== "Leave") return history.pushState(null, "", `#${state.id}`);
    forget(state.id);
  }
  showProblem("");
  await Promise.all([open(encodeURIComponent(id), Number(rest) || 0), told(offerEvidence())]);
  byId("sources-pane").open = !state.review?.has_draft || !hasEvidence();
  reveal();
  if (rest !== "check" || !state.review) return;
  history.replaceState(null, "", `#${id}`);
  check();
}

async function offerEvidence() {
  const info = await json("info");
  byId("use_sources").parentNode.hidden = !info.sources;
  byId("use_wikipedia").parentNode.hidden = !info.wikipedia;
  await showShelf();
}

function onKey(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return check();
  if (event.altKey || event.ctrlKey || event.metaKey || byId("desk").hidden || byId("question-box").open) return;
  if (event.key === "Escape" && event.target.closest("#desk")) return backToQueue();
  if (event.target.matches("textarea, input:not([type=radio], [type=checkbox])")) return;
  const direction = event.target.closest("#queue, #text") && ARROWS[event.key];
  const key = event.key.toLowerCase();
  const act = direction ? () => step(direction) : (chosenSentence() || "jk".includes(key)) && KEYS[key];
  if (!act) return;
  event.preventDefault();
  act();
}

const on = (id, handler) => byId(id).addEventListener("click", action(handler));
on("stop", () => send("stop"));
on("delete", async () => (await deleteReview(state.id, state.review?.name ?? "this review")) && (location.hash = ""));
on("edit-all", async () => {
  await send("fields/typed", { value: state.review.whole, was: null });
  byId("typed").focus();
});
on("cancel-typed", async () => {
  await flush();
  const isChanged = fields().typed !== state.review.whole;
  if (isChanged && (await ask("Discard your changes to the text?", "Cancel", "Discard")) !== "Discard") return;
  await send("fields/typed", { value: null, was: fields().typed });
  byId("edit-all").focus();
});
on("downloads", async ({ target }) => target.dataset.format && download(target.dataset.format));
byId("check").addEventListener("click", check);
byId("close").addEventListener("click", backToQueue);
for (const own of document.querySelectorAll("[data-step]")) own.addEventListener("click", () => step(Number(own.dataset.step)));

byId("token").value = sessionStorage.getItem("token") ?? "";
byId("token").addEventListener("input", async () => {
  sessionStorage.setItem("token", byId("token").value);
  await action(() => Promise.all([offerEvidence(), poll()]))();
});
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => byId("notices").querySelectorAll("details").forEach((own) => (own.open = true)));
followAddress();
