// Each of our buttons presses a hidden one of Label Studio's, and is there when that one is.
const bar = (() => {
  const words = JSON.parse(document.getElementById("fc-words").textContent);
  const element = document.getElementById("fc-bar-template").content.firstElementChild.cloneNode(true);
  const part = (id) => element.querySelector(`#fc-${id}`);
  const buttons = [...element.querySelectorAll("[data-presses]")];
  const original = (button) => document.querySelector(button.dataset.presses);
  const write = (node, text) => node.textContent === text || (node.textContent = text);
  let newest = null;

  function refresh() {
    if (!newest || !document.body) return;
    if (!element.isConnected) document.body.append(element);
    const {done, total, skips_left: skipsLeft} = newest.progress;
    const isNewest = window.Htx?.task?.id === newest.id;
    for (const button of buttons) {
      const barred = button.id === "fc-skip" && (skipsLeft === 0 || !isNewest);
      const target = original(button);
      if (!window.Htx?.isLoading) button.toggleAttribute("hidden", !target || barred);
      button.toggleAttribute("disabled", !target || target.disabled || Boolean(window.Htx?.isLoading));
    }
    const place = total > done ? words.task_of : words.task;
    const counter = place.replace("{}", done + 1).replace("{}", total);
    if (!window.Htx?.isLoading) write(part("progress"), isNewest ? counter : words.earlier);
    write(part("skip"), skipsLeft ? `${words.skip} (${skipsLeft})` : words.skip);
  }

  const note = (name) => write(part("note"), words[name] ?? "");
  note(sessionStorage.getItem("fc-note"));
  sessionStorage.removeItem("fc-note");

  for (const button of buttons) {
    button.onclick = () => {
      note(null);
      original(button)?.click();
    };
  }
  part("break").onclick = () => {
    drafts.save();
    connection.leave(`${WORK_PATH}?break`);
  };
  const changes = {childList: true, subtree: true, attributeFilter: ["disabled", "aria-label"]};
  new MutationObserver(refresh).observe(document.documentElement, changes);
  return {note, setNewest: (task) => (newest = task)};
})();
