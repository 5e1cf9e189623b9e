// Sends the form, and shows the verdicts as they arrive. All HTML comes from the server's renderer, escaped there.

import { size, watchFiles } from "./files.js";

const UNREACHABLE = "The server did not answer. See that it is running and that the files are unchanged, and try again.";
const MEDIA_TYPES = { html: "text/html", csv: "text/csv", json: "application/json", jsonld: "application/ld+json" };

const byId = (id) => document.getElementById(id);
const files = { text: [], sources: [] };
let running = null;

// An error whose message is meant for the reader.
class Problem extends Error {}

function showProblem(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
  if (message) byId("problem").scrollIntoView({ block: "nearest" });
}

function showStatus(message) {
  byId("status").textContent = message;
}

async function request(path, options) {
  const token = byId("token").value.trim();
  if (/[^!-~]/.test(token)) throw new Problem("A token is ASCII, with no spaces. Enter it again.");
  const response = await fetch(path, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (response.ok) return response;
  if (response.status === 401) {
    byId("token").parentNode.hidden = false;
    throw new Problem(token ? "The token is wrong. Enter it again." : "This server needs its token. Enter it above.");
  }
  const answer = await response.json().catch(() => ({}));
  throw new Problem(answer.detail ?? `The server answered with the status ${response.status}. Try again.`);
}

// Offers the evidence that the server has.
async function loadInfo(signal) {
  const info = await (await request("api/info", { signal })).json();
  byId("use_sources").parentNode.hidden = !info.sources;
  byId("use_wikipedia").parentNode.hidden = !info.wikipedia;
  return info;
}

async function waitUntilWarm(signal) {
  while ((await fetch("api/health", { signal })).status === 503) {
    showStatus("The models are loading…");
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

function makeBody(info) {
  const [text, evidence, question] = ["text", "evidence", "question"].map((id) => byId(id).value);
  const uploads = [...files.text, ...files.sources];
  const bytes = uploads.reduce((sum, file) => sum + file.size, 0);
  const usesServer = (info.sources && byId("use_sources").checked) || (info.wikipedia && byId("use_wikipedia").checked);
  if (!files.text.length && !text.trim()) throw new Problem("There is no text to check. Paste one, or choose a file.");
  if (!usesServer && !evidence.trim() && !files.sources.length) {
    throw new Problem("There is no evidence to check the text against. Paste some, or add a file.");
  }
  if (uploads.length > info.limits.files) {
    throw new Problem(`There are ${uploads.length} files, past the limit of ${info.limits.files}. Zip them, or send fewer.`);
  }
  if (bytes > info.limits.form_bytes) {
    throw new Problem(`The files hold ${size(bytes)}, past the limit of ${size(info.limits.form_bytes)}. Remove some.`);
  }
  const body = new FormData();
  if (files.text.length) body.append("file", files.text[0]);
  else body.append("text", text);
  if (question.trim()) body.append("question", question);
  if (evidence.trim()) body.append("evidence", evidence);
  for (const file of files.sources) body.append("sources", file);
  for (const id of ["use_sources", "use_wikipedia"]) body.append(id, byId(id).checked);
  return body;
}

// The answer is JSON Lines.
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

function offerDownloads(downloads) {
  for (const link of byId("downloads").children) {
    const { format } = link.dataset;
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([downloads[format]], { type: MEDIA_TYPES[format] }));
    link.download = `report.${format}`;
  }
  byId("downloads").hidden = false;
}

async function check(signal) {
  const body = makeBody(await loadInfo(signal));
  await waitUntilWarm(signal);
  showStatus("Reading…");
  let [done, total] = [0, 0];
  for await (const event of events(await request("page/check", { method: "POST", body, signal }))) {
    signal.throwIfAborted();
    if (event.event === "error") throw new Problem(event.detail);
    if (event.event === "claim") {
      claimgraph.add(event.html);
      done += 1;
    } else {
      claimgraph.show(byId("result"), event.html);
    }
    if (event.event === "report") return offerDownloads(event.downloads);
    if (event.event === "start") {
      total = event.claims;
      document.querySelector(".actions").scrollIntoView();
    }
    showStatus(`${done} of ${total} checked…`);
  }
  throw new Problem("The server stopped before it had finished. Try again.");
}

// What was checked stays on show, and must not seem to be still under way.
function markUnfinished() {
  const heading = document.querySelector(".report[data-pending] h2");
  const waiting = document.querySelectorAll(".report a.pending").length;
  if (heading) heading.textContent = `Stopped early: ${waiting} ${waiting === 1 ? "claim was" : "claims were"} not checked.`;
}

byId("ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  running?.abort();
  const own = (running = new AbortController());
  showProblem("");
  byId("result").replaceChildren();
  byId("downloads").hidden = true;
  byId("stop").hidden = false;
  const failure = await check(own.signal).catch((error) => error);
  if (running !== own) return;
  if (document.activeElement === byId("stop")) byId("check").focus({ preventScroll: true });
  byId("stop").hidden = true;
  showStatus(own.signal.aborted ? "Stopped." : failure ? "" : "Done.");
  if (!failure) return;
  markUnfinished();
  if (!own.signal.aborted) showProblem(failure instanceof Problem ? failure.message : UNREACHABLE);
});

byId("ask").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("ask").requestSubmit();
});
byId("stop").addEventListener("click", () => running.abort());

// A missing token or server is told when the reader asks for a check.
const offerEvidence = () => loadInfo().catch(() => {});
byId("token").addEventListener("input", offerEvidence);
offerEvidence();

watchFiles(byId("evidence-pane"), (held) => (files.sources = held), showProblem);
watchFiles(
  byId("text-pane"),
  (held) => {
    files.text = held;
    byId("text").hidden = held.length > 0;
  },
  showProblem,
);
