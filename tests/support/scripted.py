"""Made-up problems, scripted models, and a loopback OpenAI-compatible server. They prove plumbing only."""

import csv
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model

# The peak lists were written for these tests, from textbook shifts.
PROBLEMS = {
    "ketone": (
        "CC(=O)C(C)C",
        "2.58 (sept, J = 6.9 Hz, 1H), 2.14 (s, 3H), 1.11 (d, J = 6.9 Hz, 6H)",
        "212.5, 41.6, 27.4, 18.1",
    ),
    "formate": (
        "CCCOC=O",
        "8.06 (s, 1H), 4.13 (t, J = 6.7 Hz, 2H), 1.69 (sext, J = 7.1 Hz, 2H), 0.97 (t, J = 7.4 Hz, 3H)",
        "161.2, 65.5, 22.0, 10.3",
    ),
    "ether": (
        "COc1ccc(Cl)cc1",
        "7.23 (d, J = 8.9 Hz, 2H), 6.82 (d, J = 8.9 Hz, 2H), 3.78 (s, 3H)",
        "158.2, 129.3, 125.5, 115.2, 55.4",
    ),
    "bromide": (
        "CC(C)CBr",
        "3.31 (d, J = 6.1 Hz, 2H), 2.02-1.92 (m, 1H), 1.03 (d, J = 6.6 Hz, 6H)",
        "42.5, 30.7, 21.0",
    ),
}


def write_problems(path, ids=tuple(PROBLEMS), copies=1):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "smiles", "1H", "13C"])
        for copy in range(copies):
            rows.writerows([f"{name}{copy or ''}", *PROBLEMS[name]] for name in ids)
    return path


def key_for(prompt):
    """The answer to the made-up problem whose first 13C shift the prompt shows."""
    return next(smiles for smiles, _, carbons in PROBLEMS.values() if carbons.split(",")[0] in prompt)


def scripted(script, name="mockllm/scripted"):
    """A model that answers `script(messages)`: text, a dict for JSON, or (tool, arguments) for a call."""

    def answer(messages, tools, tool_choice, config):
        reply = script(messages)
        if isinstance(reply, tuple):
            output = ModelOutput.for_tool_call(name, *reply)
        elif isinstance(reply, ModelOutput):
            output = reply
        else:
            output = ModelOutput.from_content(name, reply if isinstance(reply, str) else json.dumps(reply))
        output.usage = ModelUsage(input_tokens=70, output_tokens=30, total_tokens=100)
        return output

    return get_model(name, custom_outputs=answer)


def in_turn(*replies):
    """A script that gives these replies in order, and then repeats the last."""
    queue = list(replies)
    return lambda _: queue.pop(0) if len(queue) > 1 else queue[0]


def run(task, folder, **options):
    """The one log of a run that must end well, since a failed run raises nothing."""
    options = {"model": None, "display": "none", "log_realtime": False, "ctl_server": False, **options}
    (log,) = inspect_ai.eval(task, log_dir=str(folder / "logs"), **options)
    assert log.status == "success", log.error
    return inspect_ai.log.read_eval_log(log.location, resolve_attachments=True)


def metrics(log):
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


@contextmanager
def openai_server(script):
    """`script(request)` replies as for `scripted`, or with an HTTP status. Yields the URL and requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request)
            reply = script(request)
            failed = isinstance(reply, int)
            body = json.dumps({"error": {"message": f"scripted {reply}"}} if failed else _completion(reply))
            try:
                self.send_response(reply if failed else 200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(body.encode())
            except ConnectionError:
                pass  # The test has killed its client.

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


def served(url):
    return get_model("openai-api/loopback/scripted", base_url=url, api_key="unused", memoize=False)


def _completion(reply):
    message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
    if isinstance(reply, tuple):
        function = {"name": reply[0], "arguments": json.dumps(reply[1])}
        message |= {"content": None, "tool_calls": [{"id": "call", "type": "function", "function": function}]}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [
            {"index": 0, "message": message, "finish_reason": "stop" if message["content"] else "tool_calls"}
        ],
        "usage": {"prompt_tokens": 70, "completion_tokens": 30, "total_tokens": 100},
    }
