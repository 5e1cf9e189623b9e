// Files that are picked or dropped, each with its path from the folder that was given.

export function onPicked(input, take) {
  input.addEventListener("change", async () => {
    await take([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
    input.value = "";
  });
}

export function onDropped(pane, take) {
  pane.addEventListener("dragover", (event) => pane.classList.toggle("dropping", hasFiles(event)));
  pane.addEventListener("dragleave", () => pane.classList.remove("dropping"));
  pane.addEventListener("drop", async (event) => {
    pane.classList.remove("dropping");
    if (!hasFiles(event)) return;
    const found = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesIn(entry) : { file, path: file.name };
    });
    take((await Promise.all(found)).flat());
  });
}

// A browser would leave the page to show a file that missed its pane.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => hasFiles(event) && event.preventDefault());

function hasFiles(event) {
  return event.dataTransfer.types.includes("Files");
}

// What cannot be opened has a path and no file.
async function filesIn(folder) {
  const reader = folder.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve) => reader.readEntries(resolve, () => resolve(null)));
    if (!entries) return [...files, { path: folder.fullPath.slice(1) }];
    if (!entries.length) return files;
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      const path = entry.fullPath.slice(1);
      if (entry.isDirectory) files.push(...(await filesIn(entry)));
      else files.push({ path, file: await new Promise((resolve) => entry.file(resolve, () => resolve())) });
    }
  }
}
