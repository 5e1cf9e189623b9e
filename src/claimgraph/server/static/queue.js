// The filters, the queue and the marked text: three ways to choose a sentence.

import { ask, button, byId, draw, element, setText } from "./dom.js";
import { changed, chosenSentence, onChange, state } from "./review.js";

const GROUPS = JSON.parse(byId("review").dataset.groups);
const DOUBTED = GROUPS.slice(0, GROUPS.indexOf("pending"));
const ALWAYS_OFFERED = ["open", "supported", "decided", "all"];
const filters = [...document.querySelectorAll(".filter input")];
const NAMES = Object.fromEntries(filters.map((input) => [input.value, input.parentNode.querySelector(".name").textContent]));

// By a sentence's id. They are kept, so that the focus stays on one while the queue changes around it.
let [items, marks] = [new Map(), new Map()];

const isWide = () => matchMedia("(width >= 56rem)").matches;
const filter = () => filters.find((input) => input.checked).value;
const isDecided = (sentence) => sentence.choice && !sentence.has_lapsed;

function passes(sentence, name) {
  if (name === "open") return !isDecided(sentence) && (DOUBTED.includes(sentence.group) || sentence.has_lapsed);
  return name === "decided" ? isDecided(sentence) : name === "all" || name === sentence.group;
}

// The chosen sentence stays in the queue until the reader moves on.
function queue() {
  const name = filter();
  const shown = (state.review?.sentences ?? []).filter((own) => passes(own, name) || own.id === state.chosen);
  return shown.sort((one, other) => rank(one) - rank(other));
}

// It also keeps its place there, whatever its new verdict.
let held = {};
function rank(sentence) {
  if (sentence.id !== state.chosen) return GROUPS.indexOf(sentence.group);
  if (held.id !== sentence.id || held.group === "pending") held = sentence;
  return GROUPS.indexOf(held.group);
}

export function choose(id) {
  state.chosen = id;
  history.replaceState(null, "", `#${state.id}${id ? `/${id}` : ""}`);
  changed();
  reveal();
}

export function step(direction) {
  const shown = queue();
  const from = shown.findIndex(({ id }) => id === state.chosen);
  const next = shown.at(from < 0 ? Math.min(direction, 0) : (from + direction) % shown.length);
  const followers = document.activeElement.closest("#queue") ? items : document.activeElement.closest("#text") && marks;
  if (!next) return;
  choose(next.id);
  if (followers) focusOn(followers.get(next.id));
}

export function backToQueue() {
  const id = state.chosen;
  if (!isWide()) choose(0);
  focusOn(items.get(id)?.isConnected && isWide() ? items.get(id) : marks.get(id));
}

function focusOn(own) {
  (own?.querySelector("button") ?? own)?.focus({ preventScroll: true });
}

export function reveal() {
  if (isWide()) items.get(state.chosen)?.scrollIntoView({ block: "nearest" });
  marks.get(state.chosen)?.scrollIntoView({ block: "nearest" });
}

function words({ parts }) {
  return parts.map(([text, isAtFault]) => (isAtFault ? element("mark", {}, text) : text));
}

// A person's decision has a shape and a colour that no verdict has.
function badge({ choice, has_lapsed: hasLapsed }) {
  if (!choice) return null;
  return element("span", { className: hasLapsed ? "yours lapsed" : "yours" }, `${hasLapsed ? "Lapsed" : "You"}: ${choice}`);
}

function outcome({ group, is_due: isDue, reason }) {
  return NAMES[group] + (reason ? `: ${reason}` : isDue && group !== "pending" ? " (out of date)" : "");
}

function pick(id) {
  choose(id);
  byId("sentence").focus({ preventScroll: true });
}

function drawItem(sentence) {
  if (!items.has(sentence.id)) items.set(sentence.id, element("li", {}, button("", () => pick(sentence.id))));
  const item = items.get(sentence.id);
  item.className = `${sentence.group}${sentence.is_due ? " due" : ""}`;
  draw(item.firstChild, sentence, () => [
    element("span", { className: "kind" }, element("span", { className: "symbol", ariaHidden: true }), " ", outcome(sentence)),
    badge(sentence),
    element("span", { className: "words", dir: "auto" }, ...words(sentence)),
    element("span", { className: "printed", dir: "auto" }, [sentence.finding, ...sentence.remarks].filter(Boolean).join("\n")),
  ]);
  return item;
}

function drawMark(sentence) {
  const { id, group, is_due: isDue } = sentence;
  const onclick = (event) => (event.preventDefault(), pick(id));
  if (!marks.has(id)) marks.set(id, element("a", { href: `#${state.id}/${id}`, onclick }));
  const mark = marks.get(id);
  mark.className = `mark ${group}${isDue ? " due" : ""}`;
  mark.dataset.reason = sentence.reason;
  draw(mark, sentence, () => [
    ...words(sentence),
    group !== "skipped" && element("span", { className: "symbol", role: "img", ariaLabel: outcome(sentence) }),
    badge(sentence),
  ]);
  return mark;
}

// Moves no child that is already in its place.
function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

// Tab stops once in each list, at the chosen sentence or else the first.
function markChosen(controls) {
  const stop = controls.find(([id]) => id === state.chosen) ?? controls[0];
  for (const [id, control] of controls) {
    control.tabIndex = id === stop[0] ? 0 : -1;
    control.ariaCurrent = id === state.chosen ? "true" : null;
  }
}

let drawnText;
function drawText({ text, sentences }) {
  const drawn = new Map(sentences.map((sentence) => [sentence.id, drawMark(sentence)]));
  const layout = JSON.stringify([state.id, text]);
  if (layout !== drawnText) arrange(byId("text"), text.map((part) => drawn.get(part) ?? document.createTextNode(part)));
  drawnText = layout;
  markChosen([...drawn]);
}

function drawFilters(sentences) {
  for (const input of filters) {
    const count = sentences.filter((sentence) => passes(sentence, input.value)).length;
    setText(input.parentNode.querySelector("b"), count.toLocaleString("en"));
    input.parentNode.hidden = !(count || input.checked || ALWAYS_OFFERED.includes(input.value));
  }
}

function drawQueue(isPrinting = false) {
  const { sentences } = state.review;
  const worthPaper = (own) => DOUBTED.includes(own.group) || own.remarks.length;
  const shown = isPrinting ? sentences.filter(worthPaper).sort((one, other) => rank(one) - rank(other)) : queue();
  arrange(byId("queue"), shown.map(drawItem));
  markChosen(shown.map(({ id }) => [id, items.get(id).firstChild]));
  const waiting = sentences.filter((own) => own.is_due).length;
  const rest = filter() !== "open" ? "No sentence is of this kind." : "Nothing is left to review.";
  setText(byId("empty"), filter() === "open" && waiting ? `Nothing to review so far. ${waiting} still to check.` : rest);
  byId("empty").hidden = shown.length > 0;
  const place = shown.findIndex(({ id }) => id === state.chosen) + 1;
  const spoken = place ? `. ${outcome(chosenSentence())}: ${chosenSentence().text}` : "";
  const position = place ? `${place} of ${shown.length}` : "";
  draw(byId("position"), [position, spoken], () => [position, element("span", { className: "unseen" }, spoken)]);
}

// The sentence that was next in the queue, unless the reader is typing a note for the one that has gone.
function successor() {
  if (document.activeElement === byId("note")) ask("That sentence has been taken out in another tab.", "Close");
  if (!isWide() || byId("question-box").open) return 0;
  const shown = queue();
  const following = items.get(state.chosen)?.nextSibling;
  return (shown.find(({ id }) => following && items.get(id) === following) ?? shown[0])?.id ?? 0;
}

onChange(() => {
  byId("desk").hidden = !state.review?.has_draft;
  if (!state.review) [items, marks, held, drawnText] = [new Map(), new Map(), {}, ""];
  if (byId("desk").hidden) return;
  if (!chosenSentence()) state.chosen = successor();
  drawFilters(state.review.sentences);
  drawText(state.review);
  drawQueue();
});

for (const input of filters) {
  input.addEventListener("change", () => {
    state.chosen = 0;
    choose(isWide() ? (queue()[0]?.id ?? 0) : 0);
  });
}
addEventListener("beforeprint", () => byId("desk").hidden || drawQueue(true));
addEventListener("afterprint", changed);
