// What each side's posts are about, among those that are chosen.

const isBrief = (text) => text.length >= 25 && text.length <= 200;

// For each topic, a listed post that is brief, is about few other topics, and has a sure answer.
function examplesAmong(mask) {
  const best = new Map();
  const worth = (at) => list.sure[at] + 100 * isBrief(list.texts[at]) - 20 * facets.topic.sizes[list.posts[at]];
  list.posts.forEach((post, at) => {
    for (const code of mask[post] ? codesOf(facets.topic, post) : []) {
      if (!best.has(code) || worth(at) > worth(best.get(code))) best.set(code, at);
    }
  });
  return best;
}

// Each topic's share of the posts in the first half of the periods, and in the second.
function trendsAmong(mask) {
  const periods = [...facets[view.unit].values.keys()];
  const halves = [periods.slice(0, periods.length / 2), periods.slice(periods.length / 2)];
  const [early, late] = halves.map((codes) => {
    const own = both(mask, having(facets[view.unit], codes));
    const posts = total(own);
    return tally(facets.topic, own, data.scored).map((row) => shareOf({ sum: row.posts, posts }));
  });
  return early.map((before, code) => {
    const after = late[code];
    if (Number.isNaN(before.value + after.value)) return "";
    const course = `${percent(before.value)} → ${percent(after.value)}`;
    if (after.low > before.high) return element("b", {}, `${course}, rising`);
    return after.high < before.low ? element("b", {}, `${course}, falling`) : course;
  });
}

function showTopics(place, side, select) {
  const mask = both(select("topic", "answer"), having(facets.answer, side.values));
  const [counts, examples] = [tally(facets.topic, mask, data.scored), examplesAmong(mask)];
  const [posts, trends] = [total(mask), view.unit && trendsAmong(mask)];
  const rows = side.topics.map((code) => counts[code]).filter((row) => row.posts);
  const item = ({ name, code, posts: count }) =>
    element(
      "li",
      { className: isLit("topic", code) ? "" : "faded" },
      link(name, () => choose({ topic: [code], answer: side.values })),
      element("span", {}, `${counted(count, "post")} (${percent(count / posts)})`),
      element("span", { className: "soft" }, trends?.[code] ?? ""),
      element("q", { className: "soft", dir: "auto" }, shortened(list.texts[examples.get(code)] ?? "", 200)),
    );
  rows.sort((one, other) => other.posts - one.posts);
  const none = element("p", { className: "soft" }, "No topic comes up often enough.");
  place.replaceChildren(...(rows.length ? rows.map(item) : [none]));
}
