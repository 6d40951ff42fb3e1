// The chosen posts, on the page and as a table to save.

const PAGE = 20;
let shownPosts = [];

const COLUMNS = [
  ["row", (post, at) => list.rows[at]],
  ...(list.times ? [["date", (post, at) => list.times[at]]] : []),
  ...data.groups.map((key) => [facets[key].title, (post) => valuesOf(facets[key], post).join()]),
  ["prediction", answerOf],
  ["text", (post, at) => list.texts[at]],
  ["file", (post, at) => list.files[at]],
  ["note", (post) => valuesOf(facets.note, post).join("; ")],
];

function answerOf(post) {
  if (!data.scored[post]) return "";
  return data.scores ? data.scores[post] : valuesOf(facets.answer, post).join(";") || "none";
}

function listedPost(at) {
  const post = list.posts[at];
  const [row, ...cells] = COLUMNS.map(([, cell]) => String(cell(post, at)));
  const [answer, text, ...rest] = cells.splice(-4);
  const style = `--c: ${data.colours[codesOf(facets.answer, post)[0]] ?? "transparent"}`;
  const facts = [`row ${row}`, ...cells, ...rest].filter(Boolean).map((own) => element("bdi", {}, own));
  const head = element("div", { className: "facts soft" }, element("b", { className: "key", style }, answer), ...facts);
  return element("li", {}, head, element("p", { dir: "auto" }, text));
}

function showMore(count) {
  const place = find("#posts ol");
  const from = place.children.length;
  place.append(...shownPosts.slice(from, from + count).map(listedPost));
  find("#listed").textContent = `Showing ${number(place.children.length)} of ${counted(shownPosts.length, "post")}.`;
  find("#more").hidden = place.children.length === shownPosts.length;
}

function showList(mask, count = PAGE) {
  shownPosts = [...list.posts.keys()].filter((at) => mask[list.posts[at]]);
  find("#posts ol").replaceChildren();
  showMore(count);
}

// An apostrophe keeps a spreadsheet from running a text as a formula.
function csvCell(cell) {
  if (typeof cell === "number") return cell;
  return `"${(/^'*[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell).replaceAll('"', '""')}"`;
}

function saveList() {
  const rows = shownPosts.map((at) => COLUMNS.map(([, cell]) => cell(list.posts[at], at)));
  const lines = [COLUMNS.map(([name]) => name), ...rows].map((row) => `${row.map(csvCell)}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  element("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
