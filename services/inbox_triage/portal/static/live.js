// Keeps a page current. It fetches the page again and swaps the parts marked data-live; the server renders them all.
"use strict";

const byId = (id) => document.getElementById(id);
const [filters, thread, alerts] = ["filters", "thread", "alerts"].map(byId);
const seconds = Number(document.body.dataset.refreshSeconds);
const title = document.title;
let newestRequest = 0;

async function get(address, options = {}, patience = 20_000) {
  const response = await fetch(address, { ...options, signal: AbortSignal.timeout(patience) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response;
}

const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

function swap(page) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
}

// The row under the pointer, else the one with the focus, else the top one of a scrolled list.
function rowBeingRead() {
  const inSight = (row) => row.getBoundingClientRect().bottom > 0 && row.getBoundingClientRect().top < innerHeight;
  const chosen = ["#list li[id]:hover", "#list li[id]:focus-within"].map((rule) => document.querySelector(rule));
  const scrolled = byId("list").getBoundingClientRect().top < 0;
  return [...chosen, ...(scrolled ? document.querySelectorAll("#list li[id]") : [])].filter(Boolean).find(inSight);
}

function holdingStill(change) {
  const row = rowBeingRead();
  const top = row?.getBoundingClientRect().top;
  const focused = document.activeElement.closest("#list li[id]");
  change();
  if (focused) byId(focused.id)?.querySelector("a, button").focus({ preventScroll: true });
  const moved = row && byId(row.id);
  if (!moved) return;
  const wanted = scrollY + moved.getBoundingClientRect().top - top;
  // Where the page is too short to scroll that far, room is added at its end or above the list.
  document.body.style.minHeight = `${wanted + innerHeight}px`;
  if (wanted < 0) byId("list").style.paddingTop = `${-wanted}px`;
  scrollTo(scrollX, wanted);
}

async function refreshInbox(byItself) {
  const request = ++newestRequest;
  const page = await parse(await get("/", { method: "POST", body: new URLSearchParams(new FormData(filters)) }));
  if (request !== newestRequest) return;
  if (!page.getElementById("list")) return location.reload();
  const pools = [...byId("pools").options].map((option) => option.value);
  byId("pools").append(...[...page.getElementById("pools").options].filter((option) => !pools.includes(option.value)));
  if (byItself) return holdingStill(() => swap(page));
  document.body.style.minHeight = "";
  swap(page);
}

function toast(kind, shown) {
  const present = alerts.querySelector(`[data-kind="${kind}"]`);
  if (!shown) return present?.remove();
  if (present) return present;
  const made = byId(kind).content.firstElementChild.cloneNode(true);
  made.dataset.kind = kind;
  return alerts.appendChild(made);
}

// An announcement follows the nurse from page to page until it is opened or dismissed. Only hashes are kept.
function announce(emergencies) {
  const acknowledge = (some) => sessionStorage.setItem("emergencies", JSON.stringify(some.map((each) => each.sign)));
  const known = JSON.parse(sessionStorage.getItem("emergencies"));
  const isOpen = (each) => each.ref === thread?.dataset.ref;
  const fresh = emergencies.filter((each) => known && !known.includes(each.sign) && !isOpen(each));
  acknowledge(emergencies.filter((each) => !fresh.includes(each)));
  document.title = emergencies.length ? `(${emergencies.length}) ${title}` : title;

  const signs = fresh.map((each) => each.sign).join();
  if (alerts.querySelector(".emergency")?.dataset.signs === signs) return;
  toast("new-emergency", false);
  if (!fresh.length) return;
  const [made, one] = [toast("new-emergency", true), fresh.length === 1];
  made.dataset.signs = signs;
  made.querySelector("strong").textContent = one ? `New emergency: ${fresh[0].level}` : `${fresh.length} new emergencies`;
  made.querySelector("a").href = one ? `/threads/${fresh[0].ref}` : "/?show=emergencies";
  made.addEventListener("click", ({ target }) => target.closest("a, button") && acknowledge(emergencies));
}

async function watch(first = false) {
  try {
    const { ref = "", followUp = "", state } = thread?.dataset ?? {};
    const pulse = await (await get(`/pulse?${new URLSearchParams({ ref, follow_up: followUp })}`)).json();
    if (pulse.emergencies) announce(pulse.emergencies);
    if (document.querySelector("[data-starting]")) location.reload();
    toast("changed", thread && pulse.thread !== state);
    toast("stale", pulse.stale && !filters);
    if (filters && !first) await refreshInbox(true);
    toast("offline", false);
  } catch {
    toast("offline", true);
  }
  setTimeout(watch, seconds * 1000);
}

// The highlights are swapped in only for the very messages that the page's forms say were seen.
async function explain() {
  const address = new URL(location);
  address.searchParams.set("why", "1");
  try {
    const page = await parse(await get(address, {}, 300_000));
    if (page.getElementById("thread").dataset.state === thread.dataset.state) return swap(page);
    toast("changed", true);
  } catch {
    // The message below says so.
  }
  byId("working").textContent = "What the model weighed could not be shown. Reload to try again.";
}

// The view is kept for the way back from a thread. The search is not: it may be a patient's name.
function startFilters() {
  byId(location.hash.replace("#from-", "t-"))?.querySelector("a.row")?.focus();
  const kept = new URLSearchParams(sessionStorage.getItem("filters") ?? "");
  const apply = (byItself) => {
    const chosen = new URLSearchParams(new FormData(filters));
    chosen.delete("search");
    sessionStorage.setItem("filters", chosen);
    history.replaceState(null, "", `/?${chosen}`);
    refreshInbox(byItself).catch(() => toast("offline", true));
  };
  if (kept.size && !new URLSearchParams(location.search).has("show")) {
    for (const [name, value] of kept) filters.elements[name].value = value;
    filters.elements.pool.selectedIndex = Math.max(0, filters.elements.pool.selectedIndex);
    apply(true);
  }
  let pause;
  filters.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(apply, 120, false);
  });
  document.addEventListener("click", ({ target }) => {
    if (target.id !== "more") return;
    filters.elements.every_row.value = "1";
    apply(true);
  });
  filters.addEventListener("submit", (event) => event.preventDefault());
}

if (filters) startFilters();
if (byId("working")) explain();
if (seconds) setTimeout(watch, document.querySelector("[data-starting]") ? 2000 : 0, true);
