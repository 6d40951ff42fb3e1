// Which posts the reader has chosen, and the counts among them. A mask has a 1 for each such post.

const data = JSON.parse(find("#data").textContent);
const { facets, list } = data;
const size = data.scored.length;
const view = { chosen: new Map(), search: "", unit: data.unit, kind: data.kinds[0], across: null };

for (const facet of Object.values(facets)) {
  facet.starts = new Uint32Array(size + 1);
  facet.sizes.forEach((own, post) => (facet.starts[post + 1] = facet.starts[post] + own));
}

const codesOf = ({ starts, codes }, post) => codes.slice(starts[post], starts[post + 1]);
const valuesOf = (facet, post) => codesOf(facet, post).map((code) => facet.values[code]);

function having({ values, starts, codes }, wanted) {
  const isWanted = new Uint8Array(values.length);
  const mask = new Uint8Array(size);
  for (const code of wanted) isWanted[code] = 1;
  for (let post = 0; post < size; post++) {
    for (let at = starts[post]; at < starts[post + 1]; at++) mask[post] |= isWanted[codes[at]];
  }
  return mask;
}

function both(one, other) {
  const mask = new Uint8Array(size);
  for (let post = 0; post < size; post++) mask[post] = one[post] & other[post];
  return mask;
}

const total = (mask) => mask.reduce((sum, own) => sum + own, 0);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("’", "'");
let searchable;

function matching(search) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  const mask = new Uint8Array(size).fill(words.length ? 0 : 1);
  if (!words.length) return mask;
  searchable ??= list.texts.map(folded);
  searchable.forEach((text, at) => (mask[list.posts[at]] = words.every((own) => text.includes(own))));
  return mask;
}

// Gives a function from the facets whose choice is to be ignored to a mask. A chart ignores its
// own, so that its other bars stay in sight.
function selection() {
  const found = matching(view.search);
  const masks = [...view.chosen].map(([key, codes]) => [key, having(facets[key], codes)]);
  return (...ignored) =>
    masks.reduce((all, [key, own]) => (ignored.includes(key) ? all : both(all, own)), found);
}

// For each value of a facet: its posts among `mask`, and the sums of their weights and squares.
function tally({ values, starts, codes }, mask, weights) {
  const rows = values.map((name, code) => ({ name, code, posts: 0, sum: 0, squares: 0 }));
  for (let post = 0; post < size; post++) {
    for (let at = starts[post]; mask[post] && at < starts[post + 1]; at++) {
      const row = rows[codes[at]];
      row.posts += 1;
      row.sum += weights[post];
      row.squares += weights[post] ** 2;
    }
  }
  return rows;
}

// A share with Wilson's 95% interval.
function shareOf({ sum, posts }) {
  const [value, z] = [sum / posts, 1.96];
  const middle = (sum + z ** 2 / 2) / (posts + z ** 2);
  const reach = (z * Math.sqrt(sum * (1 - value) + z ** 2 / 4)) / (posts + z ** 2);
  return { value, low: Math.max(middle - reach, 0), high: Math.min(middle + reach, 1) };
}

function meanOf({ sum, squares, posts }) {
  const value = sum / posts;
  const reach = 1.96 * Math.sqrt(Math.max(squares / posts - value ** 2, 0) / Math.max(posts - 1, 1));
  return { value, low: value - reach, high: value + reach };
}

// What the charts over time and by group show: the share of one kind of answer, or the mean score.
function measure() {
  const { values, words, colour } = view.kind;
  if (!values) {
    const written = (value) => value.toFixed(data.digits);
    return { title: "mean score", colour, weights: data.scores, estimate: meanOf, written };
  }
  const weights = having(facets.answer, values);
  return { title: words, colour, weights, estimate: shareOf, written: percent, isShare: true };
}

function choose(choices) {
  const isChosen = ([key, codes]) => String(view.chosen.get(key)) === String(codes);
  const isSame = Object.entries(choices).every(isChosen);
  for (const [key, codes] of Object.entries(choices)) {
    if (isSame) view.chosen.delete(key);
    else view.chosen.set(key, codes);
  }
  document.dispatchEvent(new Event("view"));
}
