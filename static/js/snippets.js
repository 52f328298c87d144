// While its fold is open, a form's YAML and curl call follow what is typed.
{
  const refresh = ({ target }) => {
    const snippets = document.querySelector("details[open] > #snippets");
    if (snippets && !snippets.contains(target)) htmx.trigger(snippets, "refresh");
  };
  for (const type of ["toggle", "input", "change"]) document.addEventListener(type, refresh, true);
  // Buttons and replies add and remove fields.
  document.addEventListener("click", (event) => event.target.closest("button[type=button]") && refresh(event), true);
  document.addEventListener("htmx:afterSettle", (event) => event.target.closest("form") && refresh(event));
}
