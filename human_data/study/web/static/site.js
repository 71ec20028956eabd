// What every page may have: signing in, buttons that post, dialogs, live figures and code slips.
import { post } from "./requests.js";

const byId = (id) => document.getElementById(id);

async function act(path, body) {
  byId("alert").textContent = "";
  try {
    const { next } = await post(path, body);
    if (["sign-out", "withdraw"].includes(path)) sessionStorage.clear();
    location.assign(next);
  } catch (error) {
    byId("alert").textContent = error.message;
    byId("alert").scrollIntoView({ block: "nearest" });
  }
}

// A link carries its code after the #, which reaches no server's or proxy's log.
function signInFromLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(null, "", location.pathname);
  act("sign-in", { code });
}
signInFromLink();
addEventListener("hashchange", signInFromLink);

byId("sign-in")?.addEventListener("submit", (event) => {
  event.preventDefault();
  act("sign-in", { code: byId("code").value });
});

document.addEventListener("click", ({ target }) => {
  const { post: path, body = "{}", dialog } = target.closest("button")?.dataset ?? {};
  if (path) act(path, JSON.parse(body));
  if (dialog) byId(dialog).showModal();
});

// Explaining the mistakes takes a few seconds.
for (const link of document.querySelectorAll(".tabs [href$=mistakes]")) {
  link.addEventListener("click", (event) => event.ctrlKey || event.metaKey || (link.textContent = "Working…"));
}

// The back button must not bring back a page from before an answer or a sign-out.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

if (document.querySelector("[data-refresh]")) {
  setInterval(async () => {
    if (document.hidden) return;
    try {
      const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
      document.querySelector("[data-refresh]").replaceChildren(...page.querySelector("[data-refresh]").children);
      byId("alert").textContent = "";
    } catch {
      byId("alert").textContent = "These figures have stopped updating. Is the study still being served?";
    }
  }, 10000);
}

if (byId("address")) {
  const show = () => {
    const address = byId("address").value;
    for (const slip of document.querySelectorAll(".address")) slip.textContent = address;
    byId("loopback").hidden = !/\/\/(127\.|localhost|\[::1])/.test(address);
  };
  byId("address").value ||= new URL(".", location).href;
  byId("address").addEventListener("input", show);
  byId("print").addEventListener("click", () => print());
  show();
}
