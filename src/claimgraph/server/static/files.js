// The files that a pane holds: chosen, or dropped on it.

const MEBIBYTE = 2 ** 20;

export function size(bytes) {
  return bytes < MEBIBYTE ? `${Math.ceil(bytes / 1024)} KiB` : `${Number((bytes / MEBIBYTE).toFixed(1))} MiB`;
}

// `onChange` is told the files. A pane whose input is not `multiple` holds only the latest.
export function watchFiles(pane, onChange, onProblem) {
  const input = pane.querySelector("[type=file]");
  let files = [];

  function hold(held) {
    files = held;
    pane.querySelector(".files").replaceChildren(...files.map(row));
    onChange(files);
  }

  function add(added) {
    if (input.multiple) hold([...files.filter((file) => !added.some((other) => isSame(file, other))), ...added]);
    else if (added.length === 1) hold(added);
    else if (added.length) onProblem("One text is checked at a time. Drop one file here, and its sources on Evidence.");
  }

  function row(file) {
    const remove = element("button", "Remove");
    remove.type = "button";
    remove.ariaLabel = `Remove ${file.name}`;
    remove.addEventListener("click", () => {
      hold(files.filter((other) => other !== file));
      input.focus();
    });
    return element("li", element("bdi", file.name), element("small", size(file.size)), remove);
  }

  input.addEventListener("change", () => {
    add([...input.files]);
    input.value = "";
  });
  pane.addEventListener("dragover", (event) => pane.classList.toggle("dropping", hasFiles(event)));
  pane.addEventListener("dragleave", () => pane.classList.remove("dropping"));
  pane.addEventListener("drop", (event) => {
    pane.classList.remove("dropping");
    if (!hasFiles(event)) return;
    dropped(event.dataTransfer).then(add, () => onProblem("What was dropped could not be read. Choose it instead."));
  });
}

// A browser would leave the page to show a file that missed its pane.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => hasFiles(event) && event.preventDefault());

function hasFiles(event) {
  return event.dataTransfer.types.includes("Files");
}

function isSame(file, other) {
  return ["name", "size", "lastModified"].every((property) => file[property] === other[property]);
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

async function dropped(transfer) {
  const found = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
  });
  return (await Promise.all(found)).flat();
}

async function filesIn(folder) {
  const reader = folder.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files.sort((file, other) => file.name.localeCompare(other.name));
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      if (entry.isDirectory) files.push(...(await filesIn(entry)));
      else files.push(await new Promise((resolve, reject) => entry.file(resolve, reject)));
    }
  }
}
