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
  const show = () => document.querySelectorAll(".address").forEach((slip) => (slip.textContent = byId("address").value));
  byId("address").value ||= new URL(".", location).href;
  byId("address").addEventListener("input", show);
  byId("print").addEventListener("click", () => print());
  show();
}
