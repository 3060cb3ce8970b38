"""A support bot with no model behind it. Test it as a function, or start it and test it as a service."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

ARTICLES = {"shipping": "Shipping takes 3 working days.", "returns": "You can return anything for a month."}


def answer(question: str, messages: list[dict[str, str]]) -> dict[str, Any]:
    said = " ".join(message["content"] for message in messages if message["role"] == "user")
    order = re.search(r"order \d+", said)
    passages = [{"id": topic, "text": text} for topic, text in ARTICLES.items() if topic in question.lower()]
    if passages:
        text = passages[0]["text"]
    elif order and re.search("refund|money back", question):
        text = f"I have started a refund for {order[0]}."
    elif order:
        text = f"I am sorry to hear that about {order[0]}. What would you like me to do?"
    else:
        text = f"Noted: {question}"
    return {"answer": text, "passages": passages}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(answer(request["input"], request["messages"])).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
