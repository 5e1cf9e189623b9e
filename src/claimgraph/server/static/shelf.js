// The list of reviews.

import { action, json } from "./api.js";
import { ask, button, byId, element } from "./dom.js";
import { forget, knownReviews } from "./review.js";

const HELD = "This server keeps nothing on disk. It holds a review in memory until it stops, or for 12 hours without use.";

export async function showShelf() {
  const { folder, reviews } = await json("reviews/list", { ids: knownReviews() });
  byId("kept").textContent = folder ? `Reviews and their uploads are kept in ${folder}` : HELD;
  byId("reviews").replaceChildren(...reviews.map(row));
}

export async function deleteReview(id, name) {
  if ((await ask(`Delete “${name}”, with its decisions and uploads?`, "Cancel", "Delete")) !== "Delete") return false;
  await json(`reviews/${id}/delete`, {});
  forget(id);
  return true;
}

function row({ id, name, changed }) {
  const remove = action(async () => (await deleteReview(id, name)) && showShelf());
  const when = changed && new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return element(
    "li",
    {},
    element("a", { href: `#${id}`, dir: "auto" }, name),
    element("small", {}, when),
    Object.assign(button("link", remove, "Delete"), { ariaLabel: `Delete ${name}` }),
  );
}
