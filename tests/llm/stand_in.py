"""A loopback server that answers as vLLM does, or as a test tells it to."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", top=None):
    top = top and [{"token": token, "logprob": value} for token, value in top.items()]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content},
        "finish_reason": finish_reason,
        "logprobs": top and {"content": [top[0] | {"top_logprobs": top}]},
    }
    return 200, {"id": "1", "object": "chat.completion", "choices": [choice]}


def refusal(status, message):
    return status, {"error": {"message": message, "type": "Error", "param": None, "code": status}}


def last_options(request):
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    return {
        name: field["items"]["enum"][::-1] if "items" in field else field["enum"][-1]
        for name, field in fields.items()
    }


def like_vllm(request):
    """Scores at chance and takes the last option; refuses and ignores what vLLM 0.32 does."""
    if request["model"] not in ("tiny", "other"):
        return refusal(404, f"The model `{request['model']}` does not exist.")
    if request.get("logprobs"):
        chance = zlib.crc32(json.dumps(request["messages"]).encode()) / 2**32
        return completion("Yes", "length", {"Yes": -3 * chance, " no": -1.0, "The": -9.0})
    if "response_format" not in request:
        return completion("The old guided_json is ignored, so this is prose.")
    if any(word in json.dumps(request["response_format"]) for word in ("uniqueItems", "contains")):
        return refusal(400, "The provided JSON schema contains features not supported by xgrammar.")
    return completion(json.dumps(last_options(request)))


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.respond = like_vllm  # from a request to (status, body) or (status, body, headers)
        self.requests, self.headers = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def hang(self, request):
        self.closing.wait()
        return refusal(500, "Too late.")

    def handle_error(self, request, client_address):
        """A client that has given up closes its end."""

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"object": "list", "data": [{"id": "tiny", "object": "model"}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        self._send(*self.server.respond(request))

    def _send(self, status, body, headers=()):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        sent = {"content-type": "application/json", "content-length": len(content)}
        for name, value in (sent | {"retry-after-ms": 1} | dict(headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
