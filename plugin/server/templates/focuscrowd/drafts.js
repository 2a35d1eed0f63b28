// The marks on the open task are kept in the browser, so that they need no server to survive.
const drafts = (() => {
  const key = `fc-draft${location.pathname.match(/\/projects\/\d+/)}`;
  const stored = () => JSON.parse(localStorage.getItem(key));
  let earlierSeconds = 0;

  function save() {
    const annotation = window.Htx?.annotationStore?.selected;
    if (!annotation || annotation.pk || Htx.isLoading || !Htx.task) return;
    const seconds = earlierSeconds + (Date.now() - annotation.loadedDate) / 1000;
    const draft = {task: Htx.task.id, result: annotation.serializeAnnotation(), lead_time: seconds};
    localStorage.setItem(key, JSON.stringify(draft));
  }

  function addTo(task) {
    const draft = stored();
    const applies = draft?.task === task.id && !task.annotations?.length;
    earlierSeconds = applies ? draft.lead_time : 0;
    if (applies) task.drafts = [{...draft, id: 1, created_at: new Date().toISOString()}];
  }

  // Every way of marking, by mouse, finger or key, ends in one of these.
  for (const kind of ["click", "keyup"]) addEventListener(kind, () => setTimeout(save), true);
  return {save, addTo};
})();
