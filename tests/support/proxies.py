"""A reverse proxy as a deployment has one: it adds a prefix, and changes the Host."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

PREFIX = "/games"
_NOT_PASSED = {"host", "connection", "content-length", "transfer-encoding"}


class _Forwarding(BaseHTTPRequestHandler):
    def forward(self):
        if self.server.is_cut or not self.path.startswith(f"{PREFIX}/"):
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {k: v for k, v in self.headers.items() if k.lower() not in _NOT_PASSED}
        headers["X-Forwarded-For"] = "192.0.2.7"
        path, upstream = self.path.removeprefix(PREFIX), self.server.upstream
        request = httpx.Request(
            self.command, f"{upstream.base_url}{path}", headers=headers, content=body
        )
        with suppress(OSError, httpx.HTTPError):
            answer = upstream.send(request, stream=True)
            try:
                self._relay(answer)
            finally:
                answer.close()

    def _relay(self, answer):
        self.send_response_only(answer.status_code)
        for name, value in answer.headers.multi_items():
            if name not in _NOT_PASSED:
                self.send_header(name, value)
        self.end_headers()
        for piece in answer.iter_raw():
            if self.server.is_cut:
                return
            self.wfile.write(piece)

    do_GET = do_POST = do_DELETE = forward


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 128
    is_cut = False  # While it is, every connection just ends.


@contextmanager
def proxy_to(server):
    with (
        httpx.Client(base_url=server.url, timeout=120, trust_env=False) as upstream,
        _Proxy(("127.0.0.1", 0), _Forwarding) as proxy,
    ):
        proxy.upstream, proxy.url = upstream, f"http://localhost:{proxy.server_port}{PREFIX}/"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.is_cut = True
            proxy.shutdown()
