"""What the HTTP servers that stand in for other software share."""
import http.server


class QuietHandler(http.server.BaseHTTPRequestHandler):
    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def hang_up(status, body):
    """For a stand-in's `spoil`."""
    raise ConnectionError
