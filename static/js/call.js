// The function workbench's form. Its controls become JSON, in which every value stays text.
{
  const members = (parent) =>
    [...parent.querySelectorAll("[data-shape]")].filter((child) => child.parentElement.closest("[data-shape]") === parent);

  // valueOf returns undefined for what was left empty. An added row counts even if it is empty.
  const valueOf = (control) => {
    if (control.dataset.shape === "value") return control.value || undefined;
    if (control.dataset.shape === "table") {
      const rows = members(control).map((row) => valueOf(row) ?? null);
      return rows.length ? rows : undefined;
    }
    const given = members(control).map((field) => [field.dataset.name, valueOf(field)]).filter(([, value]) => value !== undefined);
    return given.length ? Object.fromEntries(given) : undefined;
  };

  const byId = (id) => document.getElementById(id);
  const formAsJSON = () => JSON.stringify(valueOf(byId("parameters")) ?? {}, null, 2);

  document.addEventListener("htmx:configRequest", ({ target, detail }) => {
    if (target.matches("#call, [hx-include='#call']") && byId("json").hidden) detail.parameters.input = formAsJSON();
  });

  // One more click must not book the same document again.
  document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
    if (target.id === "call" && target.elements.finish && detail.xhr.status === 200) target.elements.finish.value = "";
  });

  document.addEventListener("change", ({ target }) => {
    if (target.id !== "as-json") return;
    // JSON that a person has edited is not overwritten.
    const text = byId("input");
    if (text.value === text.defaultValue) text.value = text.defaultValue = formAsJSON();
    byId("json").hidden = !target.checked;
    byId("parameters").hidden = target.checked;
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-add-row], [data-remove-row]");
    if (!button) return;
    const table = button.closest('[data-shape="table"]');
    const adder = table.lastElementChild;
    if (adder.contains(button)) {
      adder.before(table.firstElementChild.content.cloneNode(true));
      adder.previousElementSibling.querySelector("input")?.focus();
    } else {
      button.closest(".table-row").remove();
      adder.firstElementChild.focus();
    }
    table.querySelectorAll(":scope > .table-row > .row > .row-number").forEach((number, i) => (number.textContent = `Row ${i + 1}`));
  });
}
