// Shows one verdict at a time. The marks, the verdicts and the filter are plain HTML and CSS, and work without this.
"use strict";

(() => {
  // A long report has hundreds of thousands of elements, nearly all in its cards. Searches keep out of them.
  const one = (selector) => document.querySelector(`.report ${selector}`);
  const within = (part, selector) => [...(one(part)?.querySelectorAll(selector) ?? [])];
  const outcome = (element) => element.classList[1];
  const verdictOf = (mark) => document.getElementById(mark.hash.slice(1));
  const selected = () => one(".text")?.querySelector("[aria-current]");
  const isWide = () => matchMedia("(width >= 56rem)").matches;
  const isShown = (mark, filter) => filter.includes(outcome(mark));
  const chosenFilter = () => one(".filter :checked").value.split(" ");

  function shownMarks() {
    const filter = chosenFilter();
    return within(".text", "a").filter((mark) => isShown(mark, filter));
  }

  function select(mark) {
    const previous = selected();
    if (previous) {
      previous.removeAttribute("aria-current");
      verdictOf(previous).classList.remove("open");
    }
    if (!one(".verdicts")) return;
    one(".verdicts").closest(".report").classList.toggle("showing", Boolean(mark));
    if (mark) {
      mark.setAttribute("aria-current", "true");
      verdictOf(mark).classList.add("open");
      one(".cards").scrollTop = 0;
    }
    showPosition(mark);
  }

  function showPosition(mark) {
    const marks = shownMarks();
    const place = marks.indexOf(mark) + 1;
    const count = marks.length.toLocaleString("en");
    const position = one(".position");
    position.textContent = place ? `${place.toLocaleString("en")} of ${count}` : `${count} shown`;
    if (!mark) return;
    // A screen reader hears where Next and Previous have led, though the focus stays on them.
    const spoken = position.appendChild(document.createElement("span"));
    spoken.className = "unseen";
    spoken.textContent = `. ${mark.lastChild.getAttribute("aria-label")}: ${mark.textContent}`;
  }

  function open(mark) {
    select(mark);
    mark.scrollIntoView({ block: "nearest" });
  }

  // The next claim that the filter shows, going round at either end.
  function step(direction, from) {
    const marks = direction > 0 ? shownMarks() : shownMarks().reverse();
    const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const next = (from && marks.find((mark) => from.compareDocumentPosition(mark) & side)) || marks[0];
    if (next) open(next);
    return next;
  }

  function backToText() {
    const mark = selected();
    if (!isWide()) select(null);
    mark?.focus();
  }

  function applyFilter() {
    const filter = chosenFilter();
    for (const mark of within(".text", "a")) mark.tabIndex = isShown(mark, filter) ? 0 : -1;
  }

  function start() {
    if (!one(".filter")) return;
    applyFilter();
    const marks = shownMarks();
    const first = marks.find((mark) => outcome(mark) !== "supported") ?? marks[0];
    select(isWide() ? first : null);
  }

  function followAddress() {
    const number = location.hash.match(/^#(?:claim|verdict)-(\d+)$/)?.[1];
    const mark = number && one(`#claim-${number}`);
    if (mark) open(mark);
  }

  document.documentElement.classList.add("scripted");
  addEventListener("hashchange", followAddress);
  document.addEventListener("DOMContentLoaded", () => {
    start();
    followAddress();
  });

  document.addEventListener("click", (event) => {
    const control = event.target.closest(".report :is(a.mark, .back, .steps button)");
    if (!control) return;
    event.preventDefault();
    if (control.matches(".back, [data-close]")) backToText();
    else if (control.dataset.step) step(Number(control.dataset.step), selected());
    else if (verdictOf(control)) {
      open(control);
      verdictOf(control).focus({ preventScroll: true });
    }
  });

  document.addEventListener("change", (event) => {
    if (!event.target.matches(".report .filter input")) return;
    applyFilter();
    select(isWide() ? shownMarks()[0] : null);
  });

  document.addEventListener("keydown", (event) => {
    if (!event.target.closest(".report .panes") || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const from = event.target.closest("a.mark");
    if (event.key === "Escape" && !(from && isWide())) backToText();
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const next = step(direction, from ?? selected());
    if (next && !event.target.closest(".steps")) (from ? next : verdictOf(next)).focus({ preventScroll: true });
  });
})();
