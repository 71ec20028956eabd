// OpenChemLib's editor. Its toolbar is a picture with 21 px cells and no labels, so ours presses it unseen.
import { CanvasEditor, Molecule } from "./openchemlib.js";

const TOOLBAR_ROWS = 17;
const STYLES = `
  :host > canvas { position: absolute; visibility: hidden; }
  dialog { position: fixed !important; inset: 0 !important; margin: auto !important; border: 0; border-radius: 12px; }
  dialog * { font: inherit; }
`;

export async function createEditor({ molfile, smiles }, onChange) {
  const element = document.getElementById("editor");
  const tools = [...document.querySelectorAll("#palette button")];
  const editor = new CanvasEditor(element);
  const { shadowRoot } = element.firstChild;
  const toolbar = shadowRoot.querySelector("canvas");
  const styles = new CSSStyleSheet();
  styles.replaceSync(STYLES);
  shadowRoot.adoptedStyleSheets = [styles];
  // The editor learns its size a frame later, and centres a molecule by it.
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));

  function use(tool) {
    const [row, column] = tool.dataset.at.split(" ").map(Number);
    const { x, y, width, height } = toolbar.getBoundingClientRect();
    const place = { clientX: x + (width * (column + 0.5)) / 2, clientY: y + (height * (row + 0.5)) / TOOLBAR_ROWS };
    for (const type of ["pointerdown", "pointerup"]) {
      toolbar.dispatchEvent(new PointerEvent(type, { ...place, bubbles: true, composed: true }));
    }
    if (!tool.dataset.hint) return;
    for (const each of tools) if (each.dataset.hint) each.setAttribute("aria-pressed", each === tool);
    document.getElementById("hint").textContent = tool.dataset.hint;
  }

  // The palette is one stop for Tab, and the arrow keys move within it.
  tools.forEach((tool, index) => {
    tool.tabIndex = index ? -1 : 0;
    tool.addEventListener("click", () => use(tool));
    tool.addEventListener("keydown", ({ key }) => tools[index + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus());
  });
  use(tools[0]);

  if (molfile) editor.setMolecule(Molecule.fromMolfile(molfile));
  else if (smiles) editor.setMolecule(Molecule.fromSmiles(smiles));
  const changed = () => onChange(editor.getMolecule().toMolfile());
  editor.setOnChangeListener(({ type }) => type === "molecule" && changed());
  // The editor reports a change only with its next frame, which a reload may cut off.
  addEventListener("pointerup", ({ target }) => element.contains(target) && changed());
  element.classList.add("ready");
  return { smiles: () => editor.getMolecule().toIsomericSmiles() };
}
