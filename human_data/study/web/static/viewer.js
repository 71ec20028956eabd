// Zooming stretches the spectrum inside a scrolling window, then fetches one laid out for the new width.

const MAX_SHEET_WIDTH = 40000;
const PEAK_SHEET_WIDTH = 9000;

export function makeZoomable(viewer) {
  const frame = viewer.querySelector(".window");
  const sheet = viewer.querySelector(".sheet");
  let zoom = 1;
  let chosen = null;
  let timer, wanted;

  async function redraw() {
    const address = (wanted = `${viewer.dataset.source}&width=${sheet.clientWidth}`);
    // If this fails, the stretched drawing stays, and it is still right.
    const response = await fetch(address).catch(() => null);
    const svg = response?.ok && (await response.text());
    if (!svg || address !== wanted) return;
    sheet.innerHTML = svg;
    mark();
  }

  function mark() {
    for (const peak of viewer.querySelectorAll("[data-peak]")) {
      peak.classList.toggle("chosen", peak.dataset.peak === chosen);
    }
  }

  /** Zoom so that the point `share` of the way along the sheet lies `x` pixels into the window. */
  function zoomTo(level, x = frame.clientWidth / 2, share = (frame.scrollLeft + x) / sheet.clientWidth) {
    zoom = Math.min(Math.max(level, 1), MAX_SHEET_WIDTH / frame.clientWidth);
    sheet.style.width = `${zoom * 100}%`;
    frame.scrollLeft = share * sheet.clientWidth - x;
    frame.classList.toggle("zoomed", zoom > 1);
  }

  function choose(index) {
    chosen = chosen === index ? null : index;
    mark();
    if (chosen === null) return zoomTo(1);
    const band = sheet.querySelector(`[data-peak="${index}"] .band`);
    const [left, width] = ["x", "width"].map((name) => parseFloat(band.getAttribute(name)) / 100);
    zoomTo(Math.min(PEAK_SHEET_WIDTH / frame.clientWidth, 0.9 / width), undefined, left + width / 2);
    frame.scrollIntoView({ block: "nearest" });
  }

  function step(factor) {
    if (!factor) chosen = null;
    mark();
    zoomTo(zoom * factor);
  }

  const within = (clientX) => clientX - frame.getBoundingClientRect().left;

  new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(redraw, wanted ? 150 : 0);
  }).observe(sheet);

  let dragged = 0;
  frame.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1 || event.target === frame) return;
    frame.scrollLeft -= event.movementX;
    dragged += Math.abs(event.movementX);
  });
  viewer.addEventListener("pointerdown", () => (dragged = 0));
  viewer.addEventListener("click", ({ target, clientX, detail }) => {
    if (detail && dragged > 4) return;
    const peak = target.closest("[data-peak]") ?? (sheet.contains(target) && nearestPeak(clientX));
    if (target.dataset.zoom) step(Number(target.dataset.zoom));
    else if (peak) choose(peak.dataset.peak);
  });

  // A line is too thin to hit with a finger.
  function nearestPeak(clientX) {
    const distance = (band) => Math.abs(band.getBoundingClientRect().x + band.getBoundingClientRect().width / 2 - clientX);
    const [band] = [...sheet.querySelectorAll(".band")].sort((a, b) => distance(a) - distance(b));
    return distance(band) < 24 && band.parentNode;
  }

  frame.addEventListener("keydown", (event) => {
    const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[event.key];
    if (factor !== undefined && !event.ctrlKey && !event.metaKey) step(factor);
  });

  // A touchpad's pinch arrives as a wheel event with Ctrl.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(zoom * Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 80), within(event.clientX));
  }, { passive: false });

  let pinch = null;
  const gap = ([a, b]) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  frame.addEventListener("touchstart", ({ touches }) => (pinch = touches.length === 2 ? zoom / gap(touches) : null));
  frame.addEventListener("touchmove", (event) => {
    const { touches } = event;
    if (!pinch || touches.length !== 2) return;
    event.preventDefault();
    zoomTo(pinch * gap(touches), within((touches[0].clientX + touches[1].clientX) / 2));
  }, { passive: false });
}
