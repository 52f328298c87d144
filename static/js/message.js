// The template editor shows where its caret is, and takes it to a fault.
const templateText = () => document.querySelector("#template-text textarea");

function showCaret() {
  const text = templateText();
  if (!text || text !== document.activeElement) return;
  const lines = text.value.slice(0, text.selectionStart).split("\n");
  document.getElementById("template-caret").textContent = `Line ${lines.length}, column ${[...lines.at(-1)].length + 1}`;
}
document.addEventListener("selectionchange", showCaret);

document.addEventListener("click", ({ target }) => {
  const place = target.closest("#messages-preview [data-line]")?.dataset;
  if (!place) return;
  const text = templateText();
  const lines = text.value.split("\n");
  const before = [...lines.slice(0, place.line - 1), [...(lines[place.line - 1] ?? "")].slice(0, place.column - 1).join("")];
  text.focus();
  text.selectionStart = text.selectionEnd = before.join("\n").length;
  text.scrollTop = (text.scrollHeight * place.line) / lines.length - text.clientHeight / 2;
  showCaret();
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "messages-preview") templateText().ariaInvalid = target.querySelector("[data-line]") ? "true" : null;
});
