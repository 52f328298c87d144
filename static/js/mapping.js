// The mapping editor follows the rest of its form, and its own constants and expressions as they are typed.
for (const type of ["change", "input"]) {
  document.addEventListener(type, ({ target }) => {
    const mapping = target.form?.querySelector("#mapping");
    if (!mapping || (type === "input" && target.name !== "mapping-text")) return;
    if (target.name === "mapping-from") {
      const text = target.parentElement.querySelector("[name=mapping-text]");
      text.hidden = !["constant", "expression"].includes(target.value);
    }
    // An answer on its way was drawn from the form as it was before this edit.
    htmx.trigger(mapping, "htmx:abort");
    htmx.trigger(mapping, "refresh");
  });
}
