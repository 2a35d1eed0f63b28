// Label Studio's page gives up at the first failed request, so all of them pass through here.
window.fetch = async (url, options = {}) => {
  const {origin, pathname, search} = new URL(url, location);
  const reply = (body) => new Response(JSON.stringify(body), {headers: {"Content-Type": "application/json"}});
  if (origin !== location.origin) return new Response(null, {status: 404});
  if (/\/drafts\b/.test(pathname)) return reply({id: 1});
  const writes = /\/annotations\b/.test(pathname) && options.body;
  if (writes) options = {...options, body: JSON.stringify({...JSON.parse(options.body), draft_id: null})};

  const response = await connection.fetch(url, options);
  const isNext = search.includes("id=next_task");
  const isTask = isNext || /^\/api\/tasks\/\d+\/?$/.test(pathname);
  // The server knows what comes next: another task, a wait, or the end.
  if (response.status === 401 || (!response.ok && (writes || isTask))) {
    if (writes) sessionStorage.setItem("fc-note", "refused");
    return connection.leave(WORK_PATH);
  }
  if (writes && options.method === "PATCH") bar.note("updated");
  if (!isTask) return response;
  const task = await response.json();
  if (isNext) bar.setNewest({id: task.id, progress: task.progress});
  drafts.addTo(task);
  return reply(task);
};

// A script or style sheet that was lost on the way would leave the page empty.
addEventListener("error", ({target}) => {
  if (target.matches?.("script, link[rel=stylesheet]")) {
    connection.pause(2000).then(() => connection.leave(WORK_PATH));
  }
}, true);
