"use strict";
// Users' text reaches the document only as text nodes.
const byId = id => document.getElementById(id);
const tables = JSON.parse(byId("history").textContent);
const lines = [...document.querySelectorAll(".row")];
const shortTable = 8;
const unfolded = new Set();
// The cursor is a line of the diagram, -1 before the first, and lines.length after the last.
let cursor;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// rowsAt gives a table's rows after a beat, and those that the beat deleted. A row that the beat changed has what it was.
function rowsAt(table, beat, marking) {
  return (table.rows ?? []).flatMap(versions => {
    const i = versions.findLastIndex(v => v.b <= beat);
    if (i < 0) return [];
    const { b, c: cells, w: writer } = versions[i];
    const was = marking && b === beat ? versions[i - 1]?.c ?? [] : cells;
    if (!cells && !was?.length) return [];
    return { cells, was, writer, since: b, changed: !cells || cells.some((cell, j) => cell !== was[j]) };
  });
}

function drawRow({ cells, was, writer }, table) {
  const drawn = (cells ?? was).map((cell, j) => {
    if (cells && cell === was[j]) return make("td", "", cell);
    const old = cells && j in was && table.columns[j] !== "steps" ? [make("del", "", was[j])] : [];
    return make("td", "changed", ...old, cell);
  });
  return make("tr", cells ? "" : "deleted", ...drawn, make("td", "writer warn", writer ? "* " + writer : ""));
}

function drawTable(table, beat, marking) {
  const lost = (table.wipes ?? []).filter(b => b <= beat).length % 2 === 1;
  const rows = lost ? [] : rowsAt(table, beat, marking);
  if (table.book && rows.length === 0) return [];
  const count = rows.filter(row => row.cells).length + (table.omitted ?? 0);
  const note = lost ? "lost in the crash" : count === 0 ? "empty" : count > shortTable ? count + " rows" : "";
  const section = make("section", "", make("h3", "", table.name + " ", make("span", "dim", note)));
  section.dataset.table = table.name;
  if (rows.length === 0) return section;
  // A long table shows the rows that were written last.
  const latest = new Set(rows.toSorted((a, b) => b.changed - a.changed || b.since - a.since).slice(0, shortTable));
  const shown = unfolded.has(table) ? rows : rows.filter(row => latest.has(row));
  const body = make("tbody", "");
  for (const row of shown) body.append(drawRow(row, table));
  section.append(make("table", "", make("thead", "", make("tr", "", ...table.columns.map(name => make("th", "", name)))), body));
  if (shown.length < rows.length) {
    const more = section.appendChild(make("button", "", `Show ${rows.length - shown.length} more`));
    more.onclick = () => { unfolded.add(table); drawData(); };
  } else if (table.omitted) {
    section.append(make("p", "dim", `and ${table.omitted} rows that never change`));
  }
  return section;
}

const books = make("details", "");

function drawData() {
  const line = lines[cursor];
  const beat = Number(line ? line.dataset.beat : cursor < 0 ? 0 : byId("history").dataset.last);
  const draw = book => tables.filter(table => !table.book === !book).flatMap(table => drawTable(table, beat, Boolean(line)));
  const kept = draw(true);
  books.replaceChildren(make("summary", "", "Locks, inboxes, outboxes and logs"), ...kept);
  books.hidden = kept.length === 0;
  byId("data").replaceChildren(...draw(false), books);
}

// reveal scrolls one box, and leaves the page where it is.
function reveal(box, element, margin) {
  if (!element) return;
  const outer = box.getBoundingClientRect(), inner = element.getBoundingClientRect();
  box.scrollTop += Math.min(0, inner.top - outer.top - margin) + Math.max(0, inner.bottom - outer.bottom + margin / 2);
}

function select(to) {
  lines[cursor]?.classList.remove("current");
  byId("slider").value = cursor = Math.max(-1, Math.min(to, lines.length));
  const line = lines[cursor];
  line?.classList.add("current");
  const time = line?.querySelector(".time").textContent;
  byId("when").textContent = line ? `at ${time}, after event ${cursor + 1} of ${lines.length}` : cursor < 0 ? "at the start" : "at the end";
  byId("story").textContent = line?.querySelector("title").textContent ?? (cursor < 0 ? "Nothing has happened yet." : "The run is over.");
  drawData();
  reveal(byId("diagram"), line, 70);
  reveal(byId("data"), byId("data").querySelector(":scope > section .changed"), 50);
}

function mark(card) {
  const button = card.querySelector("button"), on = button.ariaPressed !== "true";
  const marked = on ? card.dataset.lines.split(",").map(Number) : [];
  for (const other of document.querySelectorAll(".finding button")) other.ariaPressed = on && other === button;
  lines.forEach((line, i) => line.classList.toggle("marked", marked.includes(i)));
  byId("diagram").classList.toggle("marking", on);
  if (!on) return;
  select(marked[0]);
  byId("diagram").scrollIntoView({ block: "nearest" });
}

lines.forEach((line, i) => line.addEventListener("click", () => select(i)));
for (const card of document.querySelectorAll(".finding[data-lines]")) {
  card.addEventListener("click", event => { if (event.target.matches("button") || getSelection().isCollapsed) mark(card); });
}
byId("back").onclick = () => select(cursor - 1);
byId("next").onclick = () => select(cursor + 1);
byId("slider").max = lines.length;
byId("slider").oninput = event => select(Number(event.target.value));
document.addEventListener("keydown", event => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target === byId("slider")) return;
  // The keys that scroll a page are taken only inside the diagram.
  const inside = event.target === byId("diagram") && { ArrowUp: cursor - 1, ArrowDown: cursor + 1, Home: -1, End: lines.length };
  const to = { ArrowLeft: cursor - 1, ArrowRight: cursor + 1, ...inside }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  select(to);
});
for (const element of document.querySelectorAll(".scripted")) element.hidden = false;
document.body.classList.add("live");
select(lines.length);
