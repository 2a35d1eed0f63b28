"""A proxy on loopback in front of a real server, which a test can make misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


@contextmanager
def proxy(target, meddle):
    """Gives its address. `meddle(request, forward)` returns the response to each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {k: v for k in ("Authorization", "Content-Type") if (v := self.headers[k])}
            request = httpx.Request(self.command, target + self.path, headers=headers, content=body)
            response = meddle(request, http.send)
            self.send_response(response.status_code)
            self.send_header("Retry-After", response.headers.get("Retry-After", ""))
            self.end_headers()
            self.wfile.write(response.content)

        do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with (
        httpx.Client(trust_env=False) as http,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener,
    ):
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}"
        finally:
            listener.shutdown()
