// The files of a form. They are kept here and not in the inputs, so that what is shown is all that
// is sent, and one can be removed or added alone.

const MOST_SHOWN = 6;

export class Files {
  #byPath = new Map();

  // `field` has file inputs that share a name, and a list for the chosen files.
  constructor(field) {
    this.field = field;
    this.input = field.querySelector("input");
    this.name = this.input.name;
    field.addEventListener("change", ({ target }) => {
      this.add([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
      target.value = "";
    });
    this.input.form.addEventListener("reset", () => this.#remove(...this.#byPath.keys()));
  }

  get entries() {
    return [...this.#byPath];
  }

  add(entries) {
    if (!entries.length) return;
    if (!this.input.multiple) this.#byPath.clear();
    for (const [path, file] of entries.slice(0, this.input.multiple ? Infinity : 1)) {
      this.#byPath.set(path, file);
    }
    this.#show();
  }

  #remove(...paths) {
    paths.forEach((path) => this.#byPath.delete(path));
    this.#show();
  }

  #show() {
    const list = this.field.querySelector("ul");
    list.querySelectorAll("img").forEach(({ src }) => URL.revokeObjectURL(src));
    const items =
      this.#byPath.size > MOST_SHOWN
        ? [this.#item(counted(this.#byPath.size, "file"), [...this.#byPath.keys()])]
        : this.entries.map(([path, file]) => this.#item(path, [path], file));
    list.replaceChildren(...items);
    this.field.dispatchEvent(new Event("files", { bubbles: true }));
  }

  #item(name, paths, file) {
    const onclick = () => this.#remove(...paths);
    const remove = element("button", { type: "button", ariaLabel: `Remove ${name}`, onclick }, "×");
    const item = element("li", {}, element("bdi", {}, name), remove);
    if (file && this.name.startsWith("image")) {
      const picture = element("img", { alt: "", src: URL.createObjectURL(file) });
      picture.onload = () => item.prepend(picture); // browsers cannot show every format
    }
    return item;
  }
}

async function* filesIn(entry) {
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))];
    return;
  }
  const reader = entry.createReader();
  const next = () => new Promise((done, fail) => reader.readEntries(done, fail));
  for (let some = await next(); some.length; some = await next()) {
    for (const own of some.filter(({ name }) => !name.startsWith("."))) yield* filesIn(own);
  }
}

// Each file that was dropped or pasted, with its path within any folder.
export async function transferred({ items }) {
  const given = [...items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const entries = [];
  for (const [entry, file] of given) {
    if (entry?.isDirectory) for await (const own of filesIn(entry)) entries.push(own);
    else if (file) entries.push([file.name, file]);
  }
  return entries;
}
