// Sends the text's file and the sources, and lists the sources.

import { action, Problem } from "./api.js";
import { ask, button, byId, counted, draw, element, setText } from "./dom.js";
import { onDropped, onPicked } from "./files.js";
import { changed, onChange, reviewId, send, state } from "./review.js";

const MEBIBYTE = 2 ** 20;
const { mostBytes, extensions } = byId("review").dataset;
const STATES = { waiting: "Waiting", read: "Read", "no text": "No text in it", "not read": "Not read" };

// Settles when every file that has been picked is with the server.
export let uploading = Promise.resolve();

function size(bytes) {
  return bytes < MEBIBYTE ? `${Math.ceil(bytes / 1024)} KiB` : `${Number((bytes / MEBIBYTE).toFixed(1))} MiB`;
}

async function bytesOf({ file, path }) {
  if (file?.size > mostBytes) throw new Problem(`${path} is over ${size(mostBytes)}. Split it.`, 413);
  const bytes = await file?.arrayBuffer().catch(() => null);
  if (!bytes) throw new Problem(`${path} cannot be opened, or has changed since you picked it. Pick it again.`, 422);
  return bytes;
}

// Of a kind that is never read, such as a film, only the name is sent.
async function sendSource(picked) {
  const extension = picked.path.toLowerCase().replace(/(\.(gz|gzip|bz2))+$/, "").match(/[^/](\.\d?[a-z][a-z\d]{0,8})$/)?.[1];
  const isRead = !extension || extensions.split(" ").includes(extension);
  const bytes = isRead ? await bytesOf(picked) : new ArrayBuffer(0);
  const address = `sources?name=${encodeURIComponent(picked.path.toWellFormed())}`;
  await send(address, bytes).catch(async (error) => {
    if (error.status !== 409) throw error;
    const answer = await ask(error.message, "Replace", "Keep both", "Skip");
    await send(`${address}&clash=${(answer || "Skip").toLowerCase()}`, bytes);
  });
}

async function sendSources(picked) {
  const wanted = picked.filter(({ path }) => !/(^|\/)(\.|~\$)/.test(path));
  const [id, refused] = [await reviewId(), []];
  try {
    for (const [done, one] of wanted.entries()) {
      if (state.id !== id) throw new Problem(`${counted(wanted.length - done, "file")} not sent, since you left the review.`);
      state.upload = `Sending ${one.path} (${done + 1} of ${wanted.length})`;
      changed();
      await sendSource(one).catch((error) => {
        if (![413, 422].includes(error.status)) throw error;
        refused.push(error.message);
      });
    }
  } finally {
    state.upload = "";
    changed();
  }
  if (refused.length) throw new Problem(`${counted(refused.length, "file")} not added. ${[...new Set(refused)].slice(0, 3).join(" ")}`);
}

async function sendText(picked) {
  if (picked.length !== 1) throw new Problem("One text is checked at a time. Drop one file here, and its sources on Sources.");
  const isTyped = state.review?.has_draft || byId("typed").value.trim();
  const question = `Put ${picked[0].path} in the place of this text? Sentences that stay keep your decisions.`;
  if (isTyped && (await ask(question, "Cancel", "Replace")) !== "Replace") return;
  await send(`text?name=${encodeURIComponent(picked[0].path.toWellFormed())}`, await bytesOf(picked[0]));
}

function inTurn(work) {
  return (picked) => (uploading = uploading.then(() => picked.length && action(work)(picked)));
}

function row({ name, size: bytes, state: own, notes }) {
  const remove = action(async () => {
    await send("sources/remove", { text: name });
    byId("source-files").focus();
  });
  const words = own === "read" && notes.length ? "Read in part" : STATES[own];
  return element(
    "li",
    { className: notes.length ? "troubled" : "" },
    element("bdi", {}, name),
    element("small", {}, bytes ? `${size(bytes)} · ` : "", element("b", {}, words)),
    Object.assign(button("link", remove, "Remove"), { ariaLabel: `Remove ${name}` }),
    ...notes.map((note) => element("p", {}, note)),
  );
}

onChange(() => {
  const sources = state.review?.sources ?? [];
  draw(byId("files"), sources, () => sources.map(row));
  const counts = Object.entries(STATES).map(([own, words]) => [sources.filter((one) => one.state === own).length, words]);
  const shown = counts.filter(([count]) => count).map(([count, words]) => `${count} ${words.toLowerCase()}`);
  setText(byId("source-count"), sources.length ? `${counted(sources.length, "file")}: ${shown.join(", ")}` : "");
});

onPicked(byId("text-file"), inTurn(sendText));
onDropped(byId("text-pane"), inTurn(sendText));
for (const id of ["source-files", "source-folder"]) onPicked(byId(id), inTurn(sendSources));
onDropped(byId("sources-pane"), inTurn(sendSources));
