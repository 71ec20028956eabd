// A problem's page: the spectra, the two ways to answer, and submitting.
import { post } from "./requests.js";
import { makeZoomable } from "./viewer.js";

const byId = (id) => document.getElementById(id);
const form = byId("answer-form");
const typed = byId("typed");
const { position } = byId("answer").dataset;
const draftKey = `draft ${document.body.dataset.participant} ${position}`;
const draft = JSON.parse(sessionStorage.getItem(draftKey)) ?? {};
const drawing = () => form.elements.mode.value === "draw";
let editor, editorLoading, previewTimer;
// The text whose reading is on show. Nothing typed is submitted before its reading has been seen.
let previewed = null;

function keep(changes) {
  sessionStorage.setItem(draftKey, JSON.stringify(Object.assign(draft, changes)));
  byId("answer-alert").textContent = "";
}

async function loadEditor() {
  const { createEditor } = await import("./editor.js");
  const smiles = document.querySelector(".attempt.latest")?.dataset.smiles;
  editor = await createEditor({ molfile: draft.molfile, smiles }, (molfile) => keep({ molfile }));
}

function showMode() {
  byId("draw").hidden = !drawing();
  byId("type").hidden = drawing();
  sessionStorage.setItem("mode", form.elements.mode.value);
  if (!drawing()) return preview();
  editorLoading ??= loadEditor().catch(() => {
    byId("answer-alert").textContent = "The editor did not load. Reload the page, or choose Type.";
  });
}

async function preview() {
  clearTimeout(previewTimer);
  const answer = typed.value;
  let svg = "";
  let note = "Its structure will appear here, so that you can check how it was read.";
  try {
    if (answer.trim()) {
      const reading = await post("preview", { answer });
      svg = reading.svg;
      note = "This is how your answer was read.";
    }
  } catch (error) {
    note = error.message;
  }
  if (answer !== typed.value) return;
  previewed = svg ? answer : null;
  byId("preview").innerHTML = svg;
  byId("preview").classList.remove("stale");
  byId("reading").textContent = note;
}

function show(receipt) {
  byId("attempts").innerHTML = receipt.html;
  const step = document.querySelector(".steps [aria-current]");
  step.classList.remove("new", "tried");
  step.classList.add({ correct: "solved", recorded: "answered" }[receipt.verdict] ?? "tried");
  step.ariaLabel = `Problem ${position}`;
  if (!receipt.accepts_answers) {
    form.hidden = true;
    byId("next").classList.add("primary");
    byId("answer").focus({ preventScroll: true });
  }
  document.querySelector(".attempt.latest").scrollIntoView({ block: "nearest" });
}

let sending = false;
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (sending) return;
  if (!drawing() && typed.value !== previewed) {
    await preview();
    if (previewed) byId("reading").textContent = "This is how your answer was read. If it is what you meant, submit it.";
    return;
  }
  sending = true;
  byId("submit").ariaDisabled = "true";
  byId("answer-alert").textContent = "";
  try {
    const answer = drawing() ? (editor?.smiles() ?? "") : typed.value;
    show(await post(`problem-${position}/attempts`, { answer, drawn: drawing() }));
  } catch (error) {
    byId("answer-alert").textContent = error.message;
  }
  // The pause also keeps the second click of a double click off whatever has moved under the pointer.
  byId("next").inert = true;
  setTimeout(() => {
    sending = byId("next").inert = false;
    byId("submit").ariaDisabled = "false";
  }, 400);
});

typed.addEventListener("input", () => {
  keep({ text: typed.value });
  byId("preview").classList.add("stale");
  clearTimeout(previewTimer);
  previewTimer = setTimeout(preview, 350);
});
for (const choice of form.elements.mode) choice.addEventListener("change", showMode);

document.querySelectorAll(".viewer").forEach(makeZoomable);
typed.value = draft.text ?? "";
form.elements.mode.value = sessionStorage.getItem("mode") ?? "draw";
if (!form.hidden) showMode();
