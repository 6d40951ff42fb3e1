// The form for a table: offer its columns, and show its report.

import { Files } from "./files.js";
import { Answer, send } from "./requests.js";

const NO_COLUMN = '""';

const form = find("#table form");
const answer = new Answer(form, find("#table .answer"));
const [table, media] = [...form.querySelectorAll(".files")].map((field) => new Files(field));
const columns = find("#columns");

function offer(name, names, chosen, none = NO_COLUMN) {
  const options = [...new Set([...names, ...(chosen ? [chosen] : [])])].map(
    (own) => new Option(shortened(own, 60), own, false, own === chosen),
  );
  form.elements[name].replaceChildren(new Option("(none)", none), ...options);
}

async function offerColumns(signal) {
  columns.hidden = columns.disabled = true;
  if (!table.entries.length) return [];
  const { names, text, image, video, time, group } = await (await send("api/columns", form, [table], signal)).json();
  offer("text_column", names, text);
  offer("image_column", names, image);
  offer("video_column", names, video);
  offer("time_column", names, time, "");
  offer("group_column", names, group, "");
  columns.hidden = columns.disabled = false;
  return [];
}

function checkChoices() {
  const { text_column: text, image_column: image, video_column: video } = form.elements;
  const [noText, noImage, noVideo] = [text, image, video].map(({ value }) => value === NO_COLUMN);
  if (noText && noImage && noVideo) throw new Error("Choose the column that has the texts.");
  if (!(noImage && noVideo) && !media.entries.length) {
    throw new Error("Add the pictures or clips that the table names, or set their column to “(none)”.");
  }
}

function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  return element("a", { className: "download", href, download: name }, `Download ${name}`);
}

async function showReport(signal) {
  if (!table.entries.length) throw new Error("Add a table first.");
  if (columns.hidden) await offerColumns(signal);
  checkChoices();
  const name = `results.${form.elements.format.value}`;
  if (document.body.dataset.reports === "false") {
    const file = await (await send("api/table", form, [table, media], signal)).blob();
    return [element("div", { className: "actions" }, download(name, file))];
  }
  const { report, results } = await (await send("api/report", form, [table, media], signal)).json();
  const bytes = Uint8Array.from(atob(results), (own) => own.charCodeAt(0));
  const files = [download(name, bytes), download("report.html", report, "text/html")];
  const frame = element("iframe", { title: "The report", sandbox: "allow-scripts allow-downloads", srcdoc: report });
  return [element("div", { className: "actions" }, ...files), frame];
}

// After the form's own listener, which would drop the request.
const soonOfferColumns = () => queueMicrotask(() => answer.show(offerColumns));
form.addEventListener("files", ({ target }) => target === table.field && soonOfferColumns());
find("#reading").addEventListener("change", soonOfferColumns);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  answer.show(showReport);
});

export function takeForTable(entries) {
  const isTable = ([path]) => table.input.accept.split(",").some((end) => path.toLowerCase().endsWith(end));
  const isLoose = ([path]) => !path.includes("/");
  table.add(entries.filter((own) => isTable(own) && (isLoose(own) || !table.entries.length)));
  media.add(entries.filter((own) => !isTable(own)));
}
