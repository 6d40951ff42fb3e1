// Users' text only ever enters the page as text. The one piece of HTML is the explanation,
// which the server has escaped.

const colours = new Map(JSON.parse(document.body.dataset.colours));
const megabytes = Number(document.body.dataset.megabytes);
const [postForm, tableForm] = document.forms;
const preview = document.querySelector("#preview");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

async function send(address, form, signal) {
  const body = new FormData();
  let bytes = 0;
  for (const [name, value] of new FormData(form)) {
    if (value instanceof File ? value.name : value) body.append(name, value);
    bytes += value.size ?? 0;
  }
  if (bytes > megabytes * 1e6) throw new Error(`The files are over the limit of ${megabytes} MB.`);
  if (!body.keys().next().value) throw new Error("Type a text or add a picture first.");
  const token = document.querySelector("#token")?.value.trim();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(address, { method: "POST", body, headers, signal }).catch(() => {
    throw new Error("No answer came. Check that the server runs, and choose changed files again.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("Enter the server's token above.");
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The server failed (${response.status}). Its log says why.`);
}

// A newer request or Clear drops the one in progress, so an answer is always to the last one sent.
function answerWith(form, address, show) {
  const answer = form.nextElementSibling;
  let current;
  const restart = (busy) => {
    current?.abort();
    current = new AbortController();
    URL.revokeObjectURL(answer.querySelector(".download")?.href);
    answer.replaceChildren();
    answer.ariaBusy = String(busy);
    return current.signal;
  };
  form.addEventListener("reset", () => restart(false));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const signal = restart(true);
    const parts = await send(address, form, signal)
      .then(show)
      .catch((error) => [element("p", { className: "notice", role: "alert" }, error.message)]);
    if (signal.aborted) return;
    answer.ariaBusy = "false";
    answer.replaceChildren(...parts);
    answer.scrollIntoView({ behavior: "smooth", block: "nearest" });
  });
}

async function showExplanation(response) {
  return [element("div", { innerHTML: await response.text() })];
}

async function showResults(response) {
  const { posts, predictions, notes } = JSON.parse(response.headers.get("CogSent-Summary"));
  const counts = new Map(Object.entries(predictions));
  const scored = [...counts.values()].reduce((sum, own) => sum + own, 0);
  const tiles = element("div", { className: "tiles" });
  const stack = element("div", { className: "stack" });
  for (const [name, colour] of colours) {
    const own = counts.get(name) ?? 0;
    const style = `--c: ${colour}; --n: ${own}`;
    const key = element("span", { className: "key", style }, name);
    const share = element("b", {}, `${Math.round((100 * own) / (scored || 1))}%`);
    const number = element("span", { className: "soft" }, count(own, "post"));
    tiles.append(element("div", {}, key, share, number));
    if (own) stack.append(element("span", { style }));
  }
  const noted = Object.entries(notes).map(([note, own]) => `${count(own, "post")}: ${note}`);
  const download = response.headers.get("Content-Disposition").split('"')[1];
  const href = URL.createObjectURL(await response.blob());
  return [
    element("h2", {}, `${scored.toLocaleString("en")} of ${count(posts, "post")} scored`),
    tiles,
    stack,
    element("ul", { className: "soft" }, ...noted.map((line) => element("li", {}, line))),
    element("a", { className: "download", href, download }, `Download ${download}`),
  ];
}

function showFiles() {
  for (const input of document.querySelectorAll("[type=file]")) {
    const { length, 0: first } = input.files;
    input.parentNode.lastElementChild.textContent = length > 1 ? count(length, "file") : first?.name;
  }
  const [picture] = postForm.elements.image.files;
  URL.revokeObjectURL(preview.src);
  preview.hidden = true; // until it has loaded, as browsers cannot show every format
  if (picture) preview.src = URL.createObjectURL(picture);
}

// Files may be dropped or pasted anywhere on the page.
function take(files) {
  const put = (input, own) => {
    const transfer = new DataTransfer();
    own.forEach((file) => transfer.items.add(file));
    if (own.length) input.files = transfer.files;
  };
  if (tableForm.parentNode.hidden) {
    const isClip = (file) => /^(video|audio)\//.test(file.type);
    put(postForm.elements.video, files.filter(isClip).slice(0, 1));
    put(postForm.elements.image, files.filter((file) => !isClip(file)));
  } else {
    const { table, images } = tableForm.elements;
    const isTable = (file) => table.accept.split(",").some((end) => file.name.toLowerCase().endsWith(end));
    put(table, files.filter(isTable).slice(0, 1));
    put(images[0], files.filter((file) => !isTable(file)));
  }
  showFiles();
}

answerWith(postForm, "api/explain?format=html", showExplanation);
answerWith(tableForm, "api/table", showResults);

const tabs = document.querySelectorAll("[data-tab]");
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    for (const other of tabs) {
      other.ariaPressed = String(other === tab);
      document.getElementById(other.dataset.tab).hidden = other !== tab;
    }
  });
}

preview.addEventListener("load", () => (preview.hidden = false));
document.addEventListener("change", (event) => event.target.files && showFiles());
document.addEventListener("reset", () => setTimeout(showFiles));
document.addEventListener("paste", (event) => {
  if (!event.clipboardData.getData("text")) take([...event.clipboardData.files]);
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}
showFiles();
