// One-key shortcuts. A control names its own key in data-key.
"use strict";

const keysOn = document.getElementById("keys-on");
keysOn.checked = localStorage.getItem("keys") !== "off";
keysOn.addEventListener("change", () => localStorage.setItem("keys", keysOn.checked ? "on" : "off"));

function moveThroughRows(step) {
  const rows = [...document.querySelectorAll("a.row")];
  const next = rows[Math.max(0, rows.indexOf(document.activeElement) + step)];
  next?.focus();
  return rows.length > 0;
}

function labelSentence(choice) {
  const open = () => document.querySelector(".sentence:not(:has(:checked))");
  const radio = (document.activeElement.closest(".sentence") ?? open())?.querySelectorAll("input")[choice - 1];
  if (!radio) return false;
  radio.checked = true;
  (open()?.querySelector("input") ?? document.getElementById("save-labels")).focus();
  return true;
}

function press(key) {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return false;
  control.focus();
  control.click();
  if (control.matches("details[open] > summary")) control.parentNode.querySelector("[type=radio]").focus();
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing && key === "Escape") target.blur();
  if (typing || !keysOn.checked || event.ctrlKey || event.metaKey || event.altKey) return;
  const arrows = target.matches("a.row") ? { ArrowDown: 1, ArrowUp: -1 } : {};
  const step = { j: 1, k: -1, ...arrows }[key];
  // A key that is held down must not vote or mark twice, nor may one act while an override is being filled in.
  const acts = !event.repeat && !target.closest("details form");
  if ((step && moveThroughRows(step)) || (acts && (labelSentence(Number(key)) || press(key)))) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-dismiss]")) target.closest(".toast").remove();
  if (target.closest("[data-back]")) history.back();
});
