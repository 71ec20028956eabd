// Sorting, filtering and peak highlights. Every page reads in full without this file.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.dataset.sort !== "text";
  const current = heading.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : heading.dataset.sort === "high";
  for (const other of table.tHead.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const entries = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    const text = cell.dataset.value ?? cell.textContent.trim();
    const value = numeric ? parseFloat(text) : text;
    return { row, value, missing: numeric && Number.isNaN(value) };
  });
  entries.sort((a, b) => {
    // Rows with no value stay last in both directions.
    if (a.missing || b.missing) return a.missing - b.missing;
    const order = numeric ? a.value - b.value : collator.compare(a.value, b.value);
    return descending ? -order : order;
  });
  table.tBodies[0].append(...entries.map((entry) => entry.row));
}

for (const heading of document.querySelectorAll("th[data-sort]")) {
  const button = document.createElement("button");
  button.type = "button";
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

function filter(form) {
  const words = form.elements.search.value.toLowerCase().split(/\s+/);
  const choices = [...form.querySelectorAll("select")].filter((select) => select.value);
  const rows = [...document.querySelectorAll("tr[data-search]")];
  for (const row of rows) {
    const text = row.dataset.search.toLowerCase();
    row.hidden = !(
      words.every((word) => text.includes(word)) &&
      choices.every((select) => row.dataset[select.name] === select.value)
    );
  }
  for (const part of document.querySelectorAll("[data-filtered]")) {
    part.hidden = !part.querySelector("tr[data-search]:not([hidden])");
  }
  const shown = rows.filter((row) => !row.hidden).length;
  form.querySelector("output").value = shown === rows.length ? "" : `${shown} of ${rows.length} rows match`;
}

for (const form of document.querySelectorAll("form.filters")) {
  form.hidden = false;
  form.addEventListener("input", () => filter(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  // Going back restores what was typed, without an input event.
  window.addEventListener("pageshow", () => filter(form));
}

for (const note of document.querySelectorAll(".refutation[data-peak]")) {
  const { nucleus, peak } = note.dataset;
  const signal = document.querySelector(`.peak[data-nucleus="${nucleus}"][data-peak="${peak}"]`);
  note.querySelector("a")?.addEventListener("click", () => {
    for (const lit of document.querySelectorAll(".peak.lit")) lit.classList.remove("lit");
    signal?.classList.add("lit");
  });
}
