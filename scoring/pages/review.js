// The open page: each card's buttons mark its row, and a second click takes the mark back.
const buttons = document.querySelectorAll("[data-answer]");
const rowOf = (button) => button.closest("[data-row]").dataset.row;
const isChosen = (button) => state.answers[rowOf(button)] === button.dataset.answer;

for (const button of buttons) {
  button.addEventListener("click", () =>
    change(() => (state.answers[rowOf(button)] = isChosen(button) ? undefined : button.dataset.answer)),
  );
}

start(() => {
  for (const button of buttons) button.setAttribute("aria-pressed", isChosen(button));
  $("marked").textContent = ["# marked rows", ...answered().filter((id) => state.answers[id] !== "positive")].join("\n");
});
