// Draw everything for the present view, and let the controls change that.

function chip([key, codes]) {
  const { title, values } = facets[key];
  const names = codes.map((code) => shortened(values[code], 30));
  const words = names.length > 3 && key === view.unit ? `${names[0]} to ${names.at(-1)}` : names.join(", ");
  const onclick = () => choose({ [key]: codes });
  return element("button", { className: "chip", onclick }, `${shortened(title, 30)}: ${words}`);
}

function render(listed = PAGE) {
  const [select, shown] = [selection(), measure()];
  const isFiltered = view.chosen.size || view.search;
  find("#chosen").textContent = `${isFiltered ? `${number(total(select()))} of` : "All"} ${counted(size, "post")}`;
  find("#chips").replaceChildren(...[...view.chosen].map(chip));
  find("#clear").hidden = !isFiltered;
  for (const own of document.querySelectorAll(".measure")) {
    own.textContent = shown.isShare ? `The share of posts that are ${shown.title}` : "The mean score";
  }
  showList(select(), listed);
  document.querySelectorAll(".topics").forEach((own, n) => showTopics(own, data.sides[n], select));
  drawShares(find("#shares"), "answer", select, data.colours);
  if (facets.kind) drawShares(find("#kinds"), "kind", select);
  if (view.unit) drawCourse(find("#time"), select, shown);
  if (view.across) drawTogether(find("#together"), select, shown);
  for (const key of data.groups) drawGroups(find(`#${key}`), key, select, shown);
}

function offer(selector, choices, nameOf, change) {
  const select = find(selector);
  select?.append(...choices.map((own) => element("option", {}, shortened(nameOf(own), 40))));
  select?.addEventListener("change", () => {
    change(choices[select.selectedIndex]);
    render();
  });
}

function showUnit(unit) {
  if (unit !== view.unit) view.chosen.delete(view.unit);
  view.unit = unit;
  find("#unit").selectedIndex = data.units.indexOf(unit);
}

function showOnly(choices) {
  const unit = data.units.find((own) => own in choices);
  if (unit) showUnit(unit);
  view.chosen = new Map(Object.entries(choices));
  view.search = find("#search").value = "";
  render();
}

function soon(work, delay) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, delay);
  };
}

const redraw = () => render(Math.max(find("#posts ol").children.length, PAGE));
const across = find("#together") ? [...data.groups, "topic"].filter((key) => facets[key].values.length) : [];
if (data.scores) data.kinds.unshift((view.kind = { words: "mean score", colour: "#5b7db1" }));
view.across = across[0];
offer("#kind", data.kinds, (own) => own.words, (own) => (view.kind = own));
offer("#unit", data.units, (own) => `${own}s`, showUnit);
offer("#across", across, (key) => facets[key].title, (key) => (view.across = key));
if (view.unit) showUnit(view.unit);

for (const own of document.querySelectorAll("[data-selection]")) {
  own.addEventListener("click", () => {
    showOnly(JSON.parse(own.dataset.selection));
    find("#posts").scrollIntoView();
  });
}
for (const own of document.querySelectorAll("[data-dialog]")) {
  own.addEventListener("click", () => own.nextElementSibling.showModal());
}
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => target.matches("dialog, .close") && dialog.close());
}
for (const own of document.querySelectorAll("nav [data-to]")) {
  own.addEventListener("click", () => find(`#${own.dataset.to}`).scrollIntoView());
}
const search = () => {
  view.search = find("#search").value.trim();
  render();
};
find("#search").addEventListener("input", soon(search, 150));
find("#clear").addEventListener("click", () => showOnly({}));
find("#more").addEventListener("click", () => showMore(5 * PAGE));
find("#save").addEventListener("click", saveList);
document.addEventListener("view", () => render());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
addEventListener("resize", soon(redraw, 150));

let closed = [];
function setPrinting(on) {
  isPrinting = on;
  document.documentElement.classList.toggle("printing", on);
  if (on) closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((own) => (own.open = on));
  document.querySelectorAll("dialog").forEach((own) => own.close());
  redraw();
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
render();
