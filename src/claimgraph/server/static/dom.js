// Users' words only ever become text nodes. The little HTML that is inserted was escaped by the server.

export const byId = (id) => document.getElementById(id);

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(className, onclick, ...children) {
  return element("button", { type: "button", className, onclick }, ...children);
}

// A live region would repeat words that are set again.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Draws the children again only if what they show has changed, so that the focus and the scroll stay.
export function draw(target, shown, children) {
  const drawn = JSON.stringify(shown);
  if (target.drawn === drawn) return;
  target.drawn = drawn;
  target.replaceChildren(...children().filter(Boolean));
}

export function showProblem(message) {
  setText(byId("problem"), message);
  byId("problem").hidden = !message;
}

// Resolves to the answer that was chosen, or to "" for Esc.
export function ask(question, ...answers) {
  const box = byId("question-box");
  byId("asked").textContent = question;
  byId("answers").replaceChildren(...answers.map((value) => element("button", { className: "button", value }, value)));
  box.returnValue = "";
  box.showModal();
  return new Promise((resolve) => box.addEventListener("close", () => resolve(box.returnValue), { once: true }));
}

export function counted(count, thing) {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}
