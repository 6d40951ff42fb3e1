// Strings from JSON are never read as markup. The last two fonts come with Typst.
#let d = json(bytes(sys.inputs.data))
#let ((answer, confidence, accent), (cues-note, fusion-note)) = (d.answer, d.caveats)
#let fonts = ("DejaVu Sans", "Arial", "Liberation Sans", "Libertinus Serif", "DejaVu Sans Mono")
#set page(width: 920pt, height: auto, margin: (x: 28pt, y: 22pt))
#set text(14pt, rgb("#1c2128"), font: fonts, top-edge: 1.1em, bottom-edge: -0.45em, overhang: false)
#set par(leading: 0pt, spacing: 2pt)

#let lines(most, body) = layout(room => {
  let height = most * 1.55em.to-absolute()
  if measure(body, width: room.width).height < height + 1pt { return block(width: 100%, body) }
  block(width: 100%, height: height, clip: true, outset: (x: 2pt), body)
  place(bottom + end, move(dx: if text.dir == rtl { -16pt } else { 16pt })[…])
})
#let faint(body) = text(11.5pt, rgb("#57606a"), lines(4, body))
#let section(title, ..parts) = block(inset: (top: 16pt), {
  block(below: 4pt, faint(strong(upper(title))))
  parts.pos().join()
})
#let row(items, draw) = lines(4, items.map(draw).map(box).join(h(1.2em, weak: true)))
#let keyed((name, value, colour)) = [#text(rgb(colour))[●] #name #box(value)]
#let span((words, tint)) = if tint == none { words } else {
  let solid = rgb(tint.slice(0, 7))
  let pale = solid.lighten(100% - rgb(tint).components().last())  // opaque, as pieces overlap
  show: highlight.with(fill: pale, extent: 1.5pt, top-edge: 1em, bottom-edge: -0.3em)
  underline(stroke: 2pt + solid, offset: 0.3em, extent: 1.5pt, evade: false, words)
}
#let scored((word, points, colour)) = [#word #box(text(rgb(colour), dir: ltr, points))]
#let bar((label, length, points, colour)) = (label, {
  place(dx: 50%, line(angle: 90deg, length: 25pt, stroke: rgb("#afb8c1")))
  let filled = rect(width: calc.abs(length) * 50%, height: 13pt, fill: rgb(colour))
  place(dx: 50% + calc.min(length, 0) * 50%, dy: 4pt, filled)
}, align(right, points))

#let picture(width, height) = block(width: width, height: height, below: 6pt, {
  set place(top + left)
  let percents(corners) = corners.map(x => x * 100%)
  image("picture.png", width: 100%, height: 100%, fit: "stretch")
  for pen in (5pt + white, 3pt + rgb(accent)) {
    set line(stroke: (thickness: pen.thickness, paint: pen.paint, cap: "square"))
    for (x, y, u, v) in d.outline.map(percents) { place(line(start: (x, y), end: (u, v))) }
  }
  for pen in (3pt + rgb("#000a"), 1.5pt + white) {
    for (x, y, u, v) in d.rings.map(percents) {
      place(dx: x, dy: y, ellipse(width: u - x, height: v - y, stroke: pen))
    }
  }
})

#let hourglass(upper, waist, lower, caption) = {
  set text(10pt)
  let band(share, cells) = align(center, block(width: share * 100%, spacing: 2pt,
    grid(columns: (1fr,) * 4, gutter: 2pt, inset: (y: 3pt), align: center, ..cells)))
  let level((name, colour, reached)) = grid.cell(
    fill: rgb(colour).lighten(if reached { 0% } else { 87% }),
    if reached { text(white, box(name)) } else { box(name) })
  let value((name, number, colour)) = text(rgb(colour))[#box(name) \ #text(14pt, strong(number))]
  for (share, row) in upper { band(share, row.map(level)) }
  band(0.74, waist.map(value))
  for (share, row) in lower { band(share, row.map(level)) }
  faint(caption)
}

#text(28pt, rgb(accent), lines(1)[#strong(answer) #box(confidence)])
#grid(columns: d.stripe.map(((share, _)) => share * 1fr), rows: 10pt, gutter: 2pt,
  ..d.stripe.map(((_, colour)) => grid.cell(fill: rgb(colour))[]))
#block(above: 5pt, row(d.shares, keyed))
#block(above: 8pt, below: 4pt, text(17pt, lines(3, d.verdict)))
#for note in d.notes.slice(0, calc.min(d.notes.len(), 5)) { lines(2, note) }
#if d.hourglass != none or d.proof != none {
  grid(columns: (1fr, 1fr), gutter: 44pt,
    if d.hourglass != none { section("The Hourglass", hourglass(..d.hourglass)) },
    if d.proof != none {
      section("Proof", ..d.proof.first().map(lines.with(3)), faint(d.proof.last()))
    })
}
#if d.course != () or d.speaker != "" {
  let moment((time, name, share, words, manner, _, colour)) = (
    time, keyed((name, share, colour)), lines(2, words), pad(top: 3pt, align(right, faint(manner))))
  let moments = grid(columns: (110pt, 170pt, 1fr, 190pt), ..d.course.map(moment).flatten())
  section("Over time", moments, lines(2, d.speaker))
}
#grid(columns: (1fr, 1fr), gutter: 44pt, {
  if d.spans != () {
    let directed = text.with(dir: if d.leftwards { rtl } else { ltr })
    let post = block(below: 6pt, directed(17pt, lines(9, d.spans.map(span).join())))
    section("Words that mattered", post, directed(row(d.words, scored)), faint(d.words_note))
  }
  if "pixels" in d {
    let drawn = picture(..d.pixels.map(side => side * 1pt / 1.5))
    section("Regions that mattered", drawn, faint(d.regions_note), lines(4, d.faces))
  }
  if d.sides != () { section("Each side alone", row(d.sides, keyed)) }
}, {
  let bars = grid(columns: (1fr, 176pt, 52pt), row-gutter: 3pt, ..d.bars.map(bar).flatten())
  block(inset: (top: 16pt, bottom: 4pt), width: 100%, stroke: (bottom: rgb("#afb8c1")), faint[For experts])
  section("What moved the answer", block(below: 5pt, bars), faint(d.baseline))
  let cue((words, numbers)) = (lines(2, words), pad(top: 3pt, align(right, faint(numbers))))
  let cues = grid(columns: (1fr, 130pt), ..d.cues.map(cue).flatten())
  if d.cues != () { section("Cues that stand out", cues, faint(cues-note)) }
  if d.fusion != "" { section("Attention", lines(4, d.fusion), faint(fusion-note)) }
})
