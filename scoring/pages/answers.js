// What both review pages share: a reader's answers, kept in the browser and exchanged as CSV.
const sheet = JSON.parse(document.getElementById("sheet").textContent);
const $ = (id) => document.getElementById(id);
const onPage = new Set(sheet.ids);
let state = { reviewer: "", answers: {} };
let redraw = () => {};

function tell(message) {
  $("message").textContent = message;
}

function recall() {
  try {
    state = JSON.parse(localStorage.getItem(sheet.key)) ?? state;
  } catch {
    // `change` tells the reader, once there is something to lose.
  }
}

function change(edit) {
  edit();
  tell("");
  try {
    localStorage.setItem(sheet.key, JSON.stringify(state));
  } catch {
    tell("This browser keeps nothing for this page. Save your answers before you close it.");
  }
  refresh();
}

function answered() {
  return sheet.ids.filter((id) => state.answers[id]);
}

function refresh() {
  const done = answered().length;
  $("progress").value = done;
  $("count").textContent = `${done} of ${sheet.ids.length} answered`;
  if ($("reviewer").value !== state.reviewer) $("reviewer").value = state.reviewer;
  redraw();
}

// A spreadsheet would run =1+1, and round 12e34 or 007. After an apostrophe they stay text.
function csvField(text) {
  const guarded = /^\s*['=+\-@]|^\d+(e\d+)?$/i.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function save() {
  const reviewer = state.reviewer.trim();
  if (!reviewer) {
    tell("Give your name first.");
    return $("reviewer").focus();
  }
  const lines = [
    ["id", "reviewer", "answer", ...Object.keys(sheet.marks)],
    ...answered().map((id) => [id, reviewer, state.answers[id], ...Object.values(sheet.marks)]),
  ];
  const text = lines.map((line) => line.map(csvField).join(",") + "\r\n").join("");
  const mark = /[^\0-\x7f]/.test(text) ? "\ufeff" : ""; // tells Excel that it is UTF-8
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([mark + text], { type: "text/csv" }));
  link.download = `${sheet.name}-${reviewer.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40)}.csv`;
  link.click();
  tell(`Saved ${lines.length - 1} answers as ${link.download}.`);
}

function parseCsv(text) {
  const header = /^.*?\b(?:id|reviewer|answer)[" ]*([,;\t])/im.exec(text);
  if (!header) return [];
  const field = new RegExp(`(?:"((?:[^"]|"")*)"|([^${header[1]}\r\n]*))(${header[1]}|\r\n|\r|\n|$)`, "g");
  const lines = [[]];
  for (const [, quoted, plain, end] of text.slice(header.index).matchAll(field)) {
    lines.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).trim().replace(/^'/, ""));
    if (end !== header[1]) lines.push([]);
  }
  const names = lines.shift().map((name) => name.toLowerCase());
  return lines.map((line) => Object.fromEntries(names.map((name, column) => [name, line[column] ?? ""])));
}

function load(text) {
  const given = parseCsv(text).filter((line) => line.id && sheet.answers.includes(line.answer?.toLowerCase()));
  const fitting = given.filter(
    (line) => onPage.has(line.id) && sheet.markNames.every((name) => (line[name] ?? "") === (sheet.marks[name] ?? "")),
  );
  if (!fitting.length) return tell("That file has no answers from this page.");
  const names = [...new Set(fitting.map((line) => line.reviewer ?? ""))];
  const own = state.reviewer.trim();
  const reviewer = names.length === 1 ? names[0] : own;
  if (!names.includes(reviewer)) return tell(`That file has several reviewers. Give one of their names first: ${names.join(", ")}.`);
  const another = own && reviewer && reviewer !== own;
  if (another && !mayForget()) return;
  const lines = fitting.filter((line) => (line.reviewer ?? "") === reviewer);
  change(() => {
    state = { reviewer: reviewer || own, answers: another ? {} : state.answers };
    for (const line of lines) state.answers[line.id] = line.answer.toLowerCase();
  });
  const others = given.length - lines.length;
  tell(`Loaded ${lines.length} answers.${others ? ` ${others} others are not from this page or this reviewer.` : ""}`);
}

function mayForget() {
  const done = answered().length;
  return !done || confirm(`Forget the ${done} answers of ${state.reviewer} in this browser? Save them first to keep them.`);
}

function start(draw) {
  redraw = draw;
  $("reviewer").addEventListener("input", (event) => change(() => (state.reviewer = event.target.value)));
  $("save").addEventListener("click", save);
  $("load").addEventListener("click", () => $("file").click());
  $("file").addEventListener("change", async ({ target }) => {
    if (target.files.length) load(await target.files[0].text());
    target.value = "";
  });
  $("forget").addEventListener("click", () => mayForget() && change(() => (state = { reviewer: "", answers: {} })));
  // The same page may be open in two tabs.
  addEventListener("storage", () => (recall(), refresh()));
  recall();
  refresh();
}
