// The form for one post, the tabs, and files that are dropped or pasted anywhere on the page.
// The one piece of HTML that enters the page is the explanation, which the server has escaped.

import { Files, transferred } from "./files.js";
import { Answer, send } from "./requests.js";
import { takeForTable } from "./table.js";

const form = find("#post form");
const answer = new Answer(form, find("#post .answer"));
const [pictures, clip] = [...form.querySelectorAll(".files")].map((field) => new Files(field));

async function showExplanation(signal) {
  if (!(form.elements.text.value.trim() || pictures.entries.length || clip.entries.length)) {
    throw new Error("Type a text or add a picture first.");
  }
  if (document.body.dataset.explains === "false") {
    return asTable(await (await send("api/predict", form, [pictures, clip], signal)).json());
  }
  const response = await send("api/explain?format=html", form, [pictures, clip], signal);
  return [element("div", { innerHTML: await response.text() })];
}

// An exported model gives only its row of the results.
function asTable(row) {
  const isShare = (name) => name === "confidence" || name.startsWith("p_");
  const filled = Object.entries(row).filter(([, cell]) => cell !== null);
  const rows = filled.map(([name, cell]) => [name, isShare(name) ? percent(cell) : String(cell)]);
  return [table(["Result", "Value"], rows), element("p", {}, "An exported model gives no explanations.")];
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  answer.show(showExplanation);
});

async function take(transfer) {
  const entries = await transferred(transfer);
  if (find("#post").hidden) return takeForTable(entries);
  const isClip = ([path, { type }]) => /^(video|audio)\//.test(type) || /\.(mkv|opus)$/i.test(path);
  clip.add(entries.filter(isClip));
  pictures.add(entries.filter((own) => !isClip(own)));
}

document.addEventListener("paste", ({ clipboardData }) => clipboardData.getData("text") || take(clipboardData));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take(event.dataTransfer);
  });
}

const tabs = document.querySelectorAll("[data-tab]");
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    for (const other of tabs) {
      other.ariaPressed = String(other === tab);
      document.getElementById(other.dataset.tab).hidden = other !== tab;
    }
  });
}
