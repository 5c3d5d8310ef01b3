// Reloads the live page, but never from under someone who is moving through it.
const button = document.getElementById("pause");
const FOCUSED = "live-button-focused";
let paused = false;

button.hidden = false;
if (sessionStorage.getItem(FOCUSED)) button.focus({ preventScroll: true });
sessionStorage.removeItem(FOCUSED);

button.addEventListener("click", () => {
  paused = !paused;
  button.textContent = paused ? "Resume refreshing" : "Pause refreshing";
});

setInterval(() => {
  const focus = document.activeElement;
  if (paused || document.hidden || (focus !== document.body && focus !== button)) return;
  if (focus === button) sessionStorage.setItem(FOCUSED, "yes");
  location.reload();
}, 10_000);
