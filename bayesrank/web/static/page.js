// Conveniences only: every page works without them.
"use strict";

const element = (id) => document.getElementById(id);

function complain(text) {
  element("error").textContent = text;
  element("error").hidden = !text;
}

async function watch(url) {
  let job;
  try {
    const response = await fetch(url);
    job = response.ok ? await response.json() : { running: false };
  } catch {
    complain("The server does not answer. Is bayesrank serve still running?");
    setTimeout(watch, 3000, url);
    return;
  }
  if (!job.running) {
    location.reload();
    return;
  }
  complain("");
  // A screen reader announces the stage each time it is set.
  if (element("stage").textContent !== job.stage) element("stage").textContent = job.stage;
  element("seconds").textContent = job.seconds;
  if (job.share === null) element("bar").removeAttribute("value");
  else element("bar").value = job.share;
  setTimeout(watch, 500, url);
}

if (element("watch")) watch(element("watch").dataset.url);

element("upload")?.addEventListener("submit", (event) => {
  const parts = [...element("files").files, new Blob([element("text").value])];
  if (parts.reduce((sum, part) => sum + part.size, 0) > Number(event.target.dataset.limit)) {
    event.preventDefault();
    complain(event.target.dataset.tooLarge);
  }
});

// Enter sends a form by its first button, which here only reads again.
element("analyse")?.form.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.key === "Enter" && target.matches("input") && !target.closest("#corrections")) {
    event.preventDefault();
    target.form.requestSubmit(element("analyse"));
  }
});

// A folded list says what is ticked in it, also after Back has restored the ticks.
function summarise(picker) {
  const ticked = [...picker.querySelectorAll(":checked")].map((box) => box.labels[0].textContent);
  const items = [...ticked, picker.querySelector(".other input").value].map((item) => item.trim());
  const summary = picker.querySelector("summary");
  summary.textContent = items.filter(Boolean).join(", ") || summary.dataset.empty;
}

for (const picker of document.querySelectorAll(".picker")) {
  picker.addEventListener("input", () => summarise(picker));
  addEventListener("pageshow", () => summarise(picker));
}
