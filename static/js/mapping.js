// The mapping editor follows the rest of its form, and its own constants and expressions as they are typed.
let editedSinceAsked = false;

for (const type of ["change", "input"]) {
  document.addEventListener(type, ({ target }) => {
    const mapping = target.form?.querySelector("#mapping");
    // Leaving a text that was followed while it was typed changes nothing more.
    if (!mapping || (type === "input") !== (target.name === "mapping-text")) return;
    if (target.name === "mapping-from") {
      const text = target.parentElement.querySelector("[name=mapping-text]");
      text.hidden = !["constant", "expression"].includes(target.value);
    }
    editedSinceAsked = true;
    htmx.trigger(mapping, "refresh");
  });
}

document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.target.id === "mapping") editedSinceAsked = false;
});

// An answer to the form as it was before an edit would undo that edit.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id === "mapping" && editedSinceAsked) detail.shouldSwap = false;
});

// Adding, moving or removing a step changes the columns.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id === "steps") htmx.trigger("#mapping", "refresh");
});
