// Shows one verdict at a time. The marks, the verdicts and the filter are plain HTML and CSS, and work without this.
"use strict";

window.claimgraph = (() => {
  // A long report has hundreds of thousands of elements, nearly all in its cards. Searches keep out of them.
  const one = (selector) => document.querySelector(`.report ${selector}`);
  const within = (part, selector) => [...(one(part)?.querySelectorAll(selector) ?? [])];
  const outcome = (element) => element.classList[1];
  const verdictOf = (mark) => document.getElementById(mark.hash.slice(1));
  const markOf = (verdict) => document.getElementById(verdict.id.replace("verdict", "claim"));
  const selected = () => one(".text")?.querySelector("[aria-current]");
  const isWide = () => matchMedia("(width >= 56rem)").matches;
  const isShown = (mark, filter) => filter.includes(outcome(mark));
  const chosenFilter = () => one(".filter :checked").value.split(" ");

  function shownMarks() {
    const filter = chosenFilter();
    return within(".text", "a:not(.pending)").filter((mark) => isShown(mark, filter));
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
    if (one(".text .pending")) position.textContent = "";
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

  function start(wanted) {
    if (!one(".filter")) return;
    applyFilter();
    const marks = shownMarks();
    const first = marks.find((mark) => outcome(mark) !== "supported") ?? marks[0];
    select(wanted ?? (isWide() ? first : null));
  }

  function followAddress() {
    const number = location.hash.match(/^#(?:claim|verdict)-(\d+)$/)?.[1];
    const mark = number && one(`#claim-${number}:not(.pending)`);
    if (mark) open(mark);
  }

  function count(added) {
    for (const input of within(".filter", "input")) {
      const outcomes = input.value.split(" ");
      if (outcomes.includes("pending") || !outcomes.includes(added)) continue;
      const number = input.parentNode.querySelector("b");
      number.textContent = (Number(number.textContent.replaceAll(",", "")) + 1).toLocaleString("en");
      input.parentNode.hidden = false;
    }
    let passed = false;
    for (const share of within(".shares", "rect")) {
      if (passed) share.x.baseVal.value += 1;
      if (!share.classList.contains(added)) continue;
      share.width.baseVal.value += 1;
      passed = true;
    }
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

  return {
    // Puts a view in the element. One that replaces a waiting view keeps the reader's place.
    show(element, html) {
      const waiting = element.querySelector(".report[data-pending]");
      const [filter, markId] = waiting ? [one(".filter :checked").value, selected()?.id] : [];
      const focused = waiting?.contains(document.activeElement) && document.activeElement;
      element.innerHTML = html;
      if (filter) one(`.filter [value="${filter}"]`).checked = true;
      start(markId && one(`#${markId}:not(.pending)`));
      if (!focused) return;
      const same = focused.matches("input") ? one(".filter :checked") : document.getElementById(focused.id);
      (same ?? one(".verdict.open"))?.focus({ preventScroll: true });
    },

    // Gives waiting claims their verdicts.
    add(html) {
      const template = document.createElement("template");
      template.innerHTML = html;
      for (const verdict of [...template.content.children]) {
        const mark = markOf(verdict);
        if (!mark?.classList.contains("pending")) continue;
        one(".cards").append(verdict);
        mark.classList.replace("pending", outcome(verdict));
        mark.lastChild.setAttribute("aria-label", verdict.querySelector(".outcome").textContent);
        mark.tabIndex = isShown(mark, chosenFilter()) ? 0 : -1;
        count(outcome(verdict));
      }
    },
  };
})();
