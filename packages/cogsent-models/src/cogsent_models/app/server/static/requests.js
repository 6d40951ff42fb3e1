// Send a form, and say in the page's own words why it was refused.

const megabytes = Number(document.body.dataset.megabytes);

function bodyOf(form, files) {
  const body = new FormData();
  for (const [name, value] of new FormData(form)) {
    if (typeof value === "string" && value) body.append(name, value);
  }
  const entries = files.flatMap((own) => own.entries.map(([path, file]) => [own.name, file, path]));
  if (entries.reduce((sum, [, file]) => sum + file.size, 0) > megabytes * 1e6) {
    throw new Error(`The files are over the limit of ${megabytes} MB. Remove some.`);
  }
  entries.forEach((own) => body.append(...own));
  return body;
}

// The API names a field as in text_column, where the page has a label.
function inPageWords(message, form) {
  const labelOf = (name) => form.elements[name]?.labels?.[0]?.querySelector("span")?.textContent;
  const fields = /\b[a-z]+_[a-z]+\b|(?<=\b(?:with|pass|add|[tT]ry|check) )(?:encoding|separator|sheet)\b/g;
  return message.replace(fields, (name) => (labelOf(name) ? `“${labelOf(name)}”` : name));
}

export async function send(address, form, files, signal) {
  const token = find("#token")?.value.trim();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const request = { method: "POST", body: bodyOf(form, files), headers, signal };
  const response = await fetch(address, request).catch(() => {
    throw new Error("No answer came. Check that the server runs, and add any changed files again.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("Enter the server's token above.");
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ? inPageWords(detail, form) : `The server failed (${response.status}). Its log says why.`);
}

// Where a form's answer shows. It is emptied, and any request is dropped, when the form changes.
export class Answer {
  #current;

  constructor(form, place) {
    this.place = place;
    for (const type of ["input", "files", "reset"]) form.addEventListener(type, () => this.#restart(false));
  }

  // `work` takes a signal, and gives the elements to show.
  async show(work) {
    const signal = this.#restart(true);
    const notice = ({ message }) => [element("p", { className: "notice", role: "alert" }, message)];
    const parts = await work(signal).catch(notice);
    if (signal.aborted) return;
    this.place.ariaBusy = "false";
    this.place.replaceChildren(...parts);
    if (parts.length) this.place.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  #restart(isBusy) {
    this.#current?.abort();
    this.#current = new AbortController();
    this.place.querySelectorAll("a[download]").forEach(({ href }) => URL.revokeObjectURL(href));
    this.place.replaceChildren();
    this.place.ariaBusy = String(isBusy);
    return this.#current.signal;
  }
}
