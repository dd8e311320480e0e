// One row at a time. Which caption is the true one never reaches the elements on screen.
const KEYS = { 1: 0, 2: 1, 3: 2, b: 2, 4: 3, n: 3, 5: 4, u: 4 };
const ZOOMS = [1, 2.5, 5];
const total = sheet.ids.length;
const ahead = new Image();
let helping = true;
let shown = null;
let zoom = 0;

function firstUnanswered() {
  const found = sheet.ids.findIndex((id) => !state.answers[id]);
  return found < 0 ? total : found;
}

const position = () => state.position ?? firstUnanswered();
const address = (row) => $(`picture-${row.picture}`).textContent;

function meanings(row) {
  return [...(row.reversed ? ["negative", "positive"] : ["positive", "negative"]), "both", "neither", "unclear"];
}

// The words in which the captions differ are bold.
function writeCaption(element, caption, other) {
  const [words, others] = [caption, other].map((text) => text.split(/(?<= )/));
  const shortest = Math.min(words.length, others.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && words[head] === others[head]) head++;
  while (head + tail < shortest && words.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const bold = document.createElement("b");
  bold.textContent = words.slice(head, words.length - tail).join("");
  element.replaceChildren(words.slice(0, head).join(""), bold, words.slice(words.length - tail).join(""));
}

function draw() {
  const at = position();
  const left = total - answered().length;
  helping ||= !state.reviewer.trim();
  $("intro").hidden = !helping;
  $("question").hidden = helping || at === total;
  $("end").hidden = helping || at < total;
  $("outcome").textContent = left ? `That was the last picture. You skipped ${left}.` : "All done. Thank you.";
  $("skipped").hidden = !left;
  if (at === total) return;

  const row = sheet.rows[at];
  meanings(row).forEach((meaning, choice) => {
    $(`choice-${choice}`).setAttribute("aria-pressed", state.answers[sheet.ids[at]] === meaning);
  });
  $("next").textContent = state.answers[sheet.ids[at]] ? "Next →" : "Skip →";
  if (shown === at) return;
  shown = at;
  $("picture").src = address(row);
  setZoom(0);
  row.captions.forEach((caption, choice) => {
    writeCaption($(`choice-${choice}`).querySelector(".caption"), caption, row.captions[1 - choice]);
  });
  $("position").textContent = `Picture ${at + 1}`;
  $("back").disabled = at === 0;
  if (at + 1 === total) return;
  ahead.src = address(sheet.rows[at + 1]);
  ahead.decode().catch(() => {}); // it is cancelled when the reader is quicker
}

function go(to) {
  change(() => (state.position = Math.max(0, Math.min(total, to))));
}

function choose(choice) {
  const at = position();
  state.answers[sheet.ids[at]] = meanings(sheet.rows[at])[choice];
  go(at + 1);
}

// The point (x, y) of the viewer stays where it is.
function setZoom(step, x = $("viewer").clientWidth / 2, y = $("viewer").clientHeight / 2) {
  const viewer = $("viewer");
  const growth = ZOOMS[step % ZOOMS.length] / ZOOMS[zoom];
  const [left, top] = [(viewer.scrollLeft + x) * growth - x, (viewer.scrollTop + y) * growth - y];
  zoom = step % ZOOMS.length;
  viewer.style.setProperty("--zoom", ZOOMS[zoom]);
  viewer.scrollTo(left, top);
}

function help(wanted) {
  helping = wanted;
  document.activeElement.blur();
  refresh();
}

const clicks = {
  back: () => go(position() - 1),
  last: () => go(total - 1),
  next: () => go(position() + 1),
  skipped: () => go(firstUnanswered()),
  zoom: () => setZoom(zoom + 1),
  help: () => help(!helping),
  "save-all": save,
  viewer: (event) => {
    const frame = $("viewer").getBoundingClientRect();
    setZoom(zoom + 1, event.clientX - frame.left, event.clientY - frame.top);
  },
};
for (const choice of new Set(Object.values(KEYS))) clicks[`choice-${choice}`] = () => choose(choice);
for (const [id, act] of Object.entries(clicks)) $(id).addEventListener("click", act);

$("reviewer").required = true;
$("begin").addEventListener("submit", (event) => {
  event.preventDefault();
  help(false);
});
addEventListener("keydown", (event) => {
  if (helping || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const asking = position() < total;
  if (key === "arrowleft" || key === "backspace") clicks.back();
  else if (key === "arrowright") clicks.next();
  else if (key === "z" && asking) clicks.zoom();
  else if (key in KEYS && asking && !event.repeat) choose(KEYS[key]);
  else return;
  event.preventDefault();
});

start(draw);
help(false);
