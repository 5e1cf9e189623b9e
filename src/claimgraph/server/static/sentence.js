// The chosen sentence: the model's verdict, the person's decision, the editor, and the source.

import { action, json, told } from "./api.js";
import { button, byId, draw, element, setText } from "./dom.js";
import { bind, chosenSentence, onChange, poll, send, state } from "./review.js";

const choices = [...byId("choices").children];
const showNote = bind(byId("note"), () => `sentences/${state.chosen}/note`, () => chosenSentence().note);
// What is being typed for each sentence, and its words when that began.
const wordings = new Map();
let [shownSentence, shownStamp, shownPassage] = ["", "", null];

const change = (what, body) => send(`sentences/${state.chosen}/${what}`, body);

// The same choice again takes it back.
export const decide = action(async (number) => {
  const { id, text } = chosenSentence();
  const wanted = choices[number].dataset.choice;
  await change("decision", () => {
    const now = state.review?.sentences.find((own) => own.id === id);
    return { choice: now?.choice === wanted && !now.has_lapsed ? null : wanted, seen: text };
  });
});

export function startEditing() {
  const { text } = chosenSentence();
  if (!wordings.has(shownSentence)) wordings.set(shownSentence, { text, seen: text });
  showEditor();
  byId("wording").focus();
}

function stopEditing(which = shownSentence) {
  wordings.delete(which);
  showEditor();
  byId("sentence").focus({ preventScroll: true });
}

function showEditor() {
  const own = wordings.get(shownSentence);
  [byId("editor").hidden, byId("mending").hidden] = [!own, Boolean(own)];
  if (own) byId("wording").value = own.text;
}

async function saveWording(body) {
  const which = shownSentence;
  await change("text", body).catch(async (error) => {
    // The reader is now shown the other tab's words, so a second try may replace them.
    if (error.status === 409) await poll();
    if (error.status === 409 && which === shownSentence) body.seen = chosenSentence().text;
    throw error;
  });
  stopEditing(which);
}

async function showSource(passage) {
  shownPassage = passage;
  for (const own of byId("sentence").querySelectorAll(".passage")) own.ariaPressed = own.passage === passage;
  const { html, message } = await json(`reviews/${state.id}/excerpt`, passage.ask).catch((error) => error);
  if (shownPassage !== passage) return;
  const excerpt = byId("excerpt");
  excerpt.innerHTML = html ?? "";
  if (!html) excerpt.append(element("blockquote", { dir: "auto" }, passage.text), element("p", { className: "note" }, message));
  excerpt.prepend(element("p", { className: "place" }, element("bdi", {}, passage.place)));
  const sheet = excerpt.querySelector(".sheet");
  sheet?.style.setProperty("--share", sheet.querySelector(".spot").getBBox().width / 1000);
  await excerpt.querySelector("img")?.decode().catch(() => {});
  centre();
}

// Within each frame alone, so that the page does not move.
function centre() {
  for (const frame of byId("excerpt").querySelectorAll(".frame")) {
    const outer = frame.getBoundingClientRect();
    const inner = (frame.querySelector(".spot mark") ?? frame.querySelector(".spot"))?.getBoundingClientRect() ?? outer;
    frame.scrollTop += inner.top - outer.top - Math.max(8, (outer.height - inner.height) / 2);
    frame.scrollLeft += inner.left - outer.left - Math.max(8, (outer.width - inner.width) / 2);
  }
}

function passageRow(passage, verb, what) {
  const show = async () => {
    await showSource(passage);
    byId("excerpt").scrollIntoView({ block: "nearest" });
  };
  const apply = action(async () => {
    await change(what, passage.ask);
    if (what === "detach") byId("note").focus();
  });
  const words = [element("span", { dir: "auto" }, passage.text), element("bdi", {}, passage.place)];
  return element(
    "li",
    {},
    Object.assign(button("passage", show, ...words), { passage, ariaPressed: false }),
    Object.assign(button("link", apply, verb), { ariaLabel: `${verb}: ${passage.text}` }),
  );
}

async function showCorrections({ id, text: seen }, stamp) {
  const offered = await json(`reviews/${state.id}/sentences/${id}/corrections`);
  const offer = ({ old, new: next, text }) => button("button primary", action(() => saveWording({ text, seen })), `Change “${old}” to “${next}”`);
  if (stamp === shownStamp) byId("corrections").replaceChildren(...offered.map(offer));
}

async function showVerdict(sentence, stamp) {
  const own = await json(`reviews/${state.id}/sentences/${sentence.id}`).catch((error) => {
    shownStamp = "";
    throw error;
  });
  if (stamp !== shownStamp) return;
  const waiting = sentence.reason ? `Skipped: ${sentence.reason}.` : "Not checked yet.";
  byId("verdict").innerHTML = own.html;
  if (!own.html) byId("verdict").append(element("p", { className: "note" }, waiting), element("p", { dir: "auto" }, sentence.text));
  byId("corrections").replaceChildren();
  if (sentence.group === "refuted") told(showCorrections(sentence, stamp));
  byId("attached").replaceChildren(...own.attached.map((passage) => passageRow(passage, "Detach", "detach")));
  const key = JSON.stringify([shownSentence, own.passages]);
  if (byId("cited").key === key) return;
  byId("cited").key = key;
  byId("cited").replaceChildren(...own.passages.map((passage) => passageRow(passage, "Attach", "attach")));
  const first = own.passages[0] ?? own.attached[0];
  if (first) showSource(first);
  else clearSource();
}

function clearSource() {
  byId("excerpt").replaceChildren();
  shownPassage = null;
}

function clear() {
  for (const id of ["verdict", "corrections", "attached", "cited"]) byId(id).replaceChildren();
  [byId("cited").key, byId("sentence-body").scrollTop] = ["", 0];
  clearSource();
}

onChange(() => {
  const sentence = chosenSentence();
  const which = sentence ? `${state.id}/${sentence.id}` : "";
  byId("sentence").hidden = !sentence;
  draw(byId("hits"), [state.id, state.review?.sources], () => []);
  if (which !== shownSentence) {
    [shownSentence, shownStamp] = [which, ""];
    clear();
    showEditor();
  }
  if (!sentence) return;
  for (const own of choices) own.ariaPressed = own.dataset.choice === sentence.choice && !sentence.has_lapsed;
  setText(byId("lapsed"), sentence.has_lapsed ? sentence.remarks[0] : "");
  byId("lapsed").hidden = !sentence.has_lapsed;
  byId("due").hidden = !sentence.is_due || ["pending", "skipped"].includes(sentence.group) || state.status.is_checking;
  showNote();
  const stamp = `${which} ${sentence.stamp}`;
  if (stamp === shownStamp) return;
  shownStamp = stamp;
  told(showVerdict(sentence, stamp));
});

choices.forEach((own, number) => own.addEventListener("click", () => decide(number)));
byId("edit").addEventListener("click", startEditing);
byId("cancel-edit").addEventListener("click", () => stopEditing());
byId("excerpt").addEventListener("change", centre);
byId("wording").addEventListener("input", () => (wordings.get(shownSentence).text = byId("wording").value));
byId("wording").addEventListener("keydown", (event) => {
  if (event.key === "Escape" && byId("wording").value === chosenSentence().text) stopEditing();
  if (event.key !== "Enter" || event.isComposing || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  byId("editor").requestSubmit();
});
byId("editor").addEventListener("submit", (event) => {
  event.preventDefault();
  action(saveWording)(wordings.get(shownSentence));
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  action(async () => {
    const hits = await json(`reviews/${state.id}/search`, { text: byId("query").value.trim() || chosenSentence().text });
    const rows = hits.map((passage) => passageRow(passage, "Attach", "attach"));
    byId("hits").replaceChildren(...(rows.length ? rows : [element("li", { className: "note" }, "No sentence matches.")]));
    byId("hits").firstChild.scrollIntoView({ block: "nearest" });
  })();
});
addEventListener("beforeunload", (event) => [...wordings.values()].some((own) => own.text !== own.seen) && event.preventDefault());
