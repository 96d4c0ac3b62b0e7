"""Stand-ins for Stripe Checkout and VNPay, written from descriptions of their protocols."""
import datetime
import hmac
import http.server
import itertools
import json
import threading
import time
import urllib.parse

import pytest

from .client import Client
from .stand_in import QuietHandler

VIETNAM = datetime.timezone(datetime.timedelta(hours=7))
numbers = itertools.count(14000001)
each_provider = pytest.mark.parametrize("name", ["stripe", "vnpay"])


class Handler(QuietHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, body = self.server.spoil(*self.server.answer(self.path, self.headers, text))
        self.reply(status, json.dumps(body).encode())

    do_GET = do_POST


class Provider(http.server.ThreadingHTTPServer):
    """`spoil` may change each reply's status and body, or hang up by raising ConnectionError."""
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.shop = None
        self.mend()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def mend(self):
        self.spoil = lambda status, body: (status, body)

    def call_back(self, url):
        self.shop = Client(url)

    def handle_error(self, request, client_address):
        """A hang-up that was meant."""


class FakeStripe(Provider):
    key, secret = "sk_test_only_for_the_fake", "whsec_only_for_the_fake"

    def __init__(self):
        super().__init__()
        self.sessions, self.answers, self.is_broken = {}, {}, False
        self.versions, self.events = set(), []

    def settings(self):
        return {"stripe_url": self.url, "stripe_key": self.key,
                "stripe_webhook_secret": self.secret}

    def answer(self, path, headers, text):
        """A key gets its first answer again, even if that was a 500."""
        given = headers["Authorization"].removeprefix("Bearer ")
        if given != self.key:
            return 401, {"error": {"type": "invalid_request_error", "message": f"Bad key {given}"}}
        self.versions.add(headers["Stripe-Version"])
        if path.startswith("/v1/events?"):
            return self.list_events(dict(urllib.parse.parse_qsl(path.partition("?")[2])))
        if path != "/v1/checkout/sessions":
            return self.visit(*path.split("/")[4:])
        assert headers["Content-Type"] == "application/x-www-form-urlencoded"
        key = headers["Idempotency-Key"]
        if key not in self.answers:
            self.answers[key] = text, self.create(dict(urllib.parse.parse_qsl(text)))
        first_text, answer = self.answers[key]
        return answer if text == first_text else (400, {"error": {"type": "idempotency_error"}})

    def visit(self, name, action=None):
        """Reads a session, or expires it."""
        session, = (each for each in self.sessions.values() if each["id"] == name)
        if action and session["status"] != "open":
            return 400, {"error": {"type": "invalid_request_error"}}
        if action:
            session["status"] = "expired"
        return 200, session

    def list_events(self, query):
        types = [value for name, value in query.items() if name.startswith("types[")]
        events = [event for event in reversed(self.events)
                  if event["type"] in types and event["created"] >= int(query["created[gte]"])]
        if "starting_after" in query:
            del events[:[event["id"] for event in events].index(query["starting_after"]) + 1]
        limit = int(query["limit"])
        return 200, {"data": events[:limit], "has_more": len(events) > limit}

    def open_pages(self, payment):
        return [url for url, session in list(self.sessions.items())
                if (session["client_reference_id"], session["status"]) == (payment["id"], "open")]

    def create(self, form):
        if self.is_broken:
            return 500, {"error": {"type": "api_error"}}
        if not 1800 <= int(form["expires_at"]) - time.time() <= 86400:
            return 400, {"error": {"type": "invalid_request_error", "param": "expires_at"}}
        assert form["mode"] == "payment" and form["line_items[0][price_data][product_data][name]"]
        amount = int(form["line_items[0][price_data][unit_amount]"])
        if amount < 50:
            return 400, {"error": {"type": "invalid_request_error", "code": "amount_too_small"}}
        if form["line_items[0][price_data][currency]"] == "kwd" and amount % 10:
            return 400, {"error": {"type": "invalid_request_error"}}
        number = next(numbers)
        session = {
            "id": f"cs_{number}", "url": f"{self.url}/pay/{number}",
            "payment_intent": f"pi_{number}", "success_url": form["success_url"],
            "client_reference_id": form["client_reference_id"],
            "currency": form["line_items[0][price_data][currency]"],
            "amount_total": amount * int(form["line_items[0][quantity]"]),
            "status": "open", "payment_status": "unpaid",
            "payment_method_types": [value for name, value in form.items()
                                     if name.startswith("payment_method_types[")]
            or ["card", "sepa_debit"]}
        self.sessions[session["url"]] = session
        return 200, {**session, "payment_intent": None}

    def event(self, payment, kind="completed", **changes):
        paid = kind in ("completed", "async_payment_succeeded")
        session = {**self.sessions[payment["url"]], "payment_status": "paid" if paid else "unpaid"}
        return json.dumps({"id": f"evt_{next(numbers)}", "type": f"checkout.session.{kind}",
                           "data": {"object": {**session, **changes}}}, indent=2).encode()

    def signature(self, event, secret=None, age_s=0):
        at = int(time.time()) - age_s
        digest = hmac.digest((secret or self.secret).encode(), b"%d.%s" % (at, event), "sha256")
        return f"t={at},v1={digest.hex()}"

    def deliver(self, event, signature=None):
        signature = self.signature(event) if signature is None else signature
        return self.shop.post("/v1/payments/stripe/webhook", event,
                              headers={"Stripe-Signature": signature} if signature else {})

    def pay(self, payment, **changes):
        self.deliver(self.event(payment, **changes)).expect(204)

    def take_in_silence(self, payment):
        """The payer pays, and the webhook is lost."""
        self.sessions[payment["url"]].update(status="complete", payment_status="paid")

    def tell(self, kind, subject, is_lost=False):
        """An event is listed, whether or not its webhook gets through."""
        event = {"id": f"evt_{next(numbers)}", "type": kind, "created": int(time.time()),
                 "data": {"object": subject}}
        self.events.append(event)
        if not is_lost:
            self.deliver(json.dumps(event).encode()).expect(204)

    def refund(self, payment, amount=None, **options):
        """As in the dashboard. `amount` is all that has gone back so far."""
        session = self.sessions[payment["url"]]
        charge = {"payment_intent": session["payment_intent"], "amount": session["amount_total"],
                  "amount_refunded": amount or session["amount_total"]}
        self.tell("charge.refunded", charge, **options)

    def close_dispute(self, payment, status, amount=None, **options):
        session = self.sessions[payment["url"]]
        dispute = {"payment_intent": session["payment_intent"], "status": status,
                   "amount": amount or session["amount_total"]}
        self.tell("charge.dispute.closed", dispute, **options)

    def fail(self, payment):
        self.deliver(self.event(payment, "expired")).expect(204)


class FakeVnpay(Provider):
    terminal, secret = "FLAGFALL", "ONLYFORTHEFAKEVNPAY0123456789ABC"
    asked = "RequestId Version Command TmnCode TxnRef TransactionDate CreateDate IpAddr OrderInfo"
    told = ("ResponseId Command ResponseCode Message TmnCode TxnRef Amount BankCode PayDate "
            "TransactionNo TransactionType TransactionStatus OrderInfo PromotionCode "
            "PromotionAmount")

    def __init__(self):
        super().__init__()
        self.transactions, self.inquiries = {}, []

    def settings(self):
        return {"vnpay_url": f"{self.url}/pay", "vnpay_terminal": self.terminal,
                "vnpay_secret": self.secret}

    def digest(self, text, secret=None):
        return hmac.digest((secret or self.secret).encode(), text.encode(), "sha512").hex()

    def signed(self, fields, secret=None):
        form = urllib.parse.urlencode(sorted(fields.items()))
        return f"{form}&vnp_SecureHash={self.digest(form, secret)}"

    def page(self, payment):
        """The fields of a payment's page, checked as the gateway would."""
        address, _, query = payment["url"].partition("?")
        fields = dict(urllib.parse.parse_qsl(query, strict_parsing=True))
        signature = fields.pop("vnp_SecureHash")
        assert address == f"{self.url}/pay" and self.signed(fields).endswith(f"={signature}")
        assert [fields[f"vnp_{name}"] for name in ("Version", "Command", "TmnCode", "CurrCode")] \
            == ["2.1.0", "pay", self.terminal, "VND"]
        assert fields["vnp_TxnRef"].isalnum() and len(fields["vnp_Amount"]) <= 12
        now = datetime.datetime.now(VIETNAM).strftime("%Y%m%d%H%M%S")
        assert fields["vnp_CreateDate"] <= now < fields["vnp_ExpireDate"]
        return fields

    def result(self, payment, code="00", secret=None, **changes):
        """Ends a payment at the gateway, and gives the query of its IPN and return."""
        page = self.page(payment)
        fields = {
            **{name: page[name] for name in ("vnp_Amount", "vnp_OrderInfo", "vnp_TmnCode",
                                             "vnp_TxnRef")},
            "vnp_BankCode": "NCB", "vnp_PayDate": page["vnp_CreateDate"], "vnp_ResponseCode": code,
            "vnp_TransactionNo": str(next(numbers)) if code in ("00", "07") else "0",
            "vnp_TransactionStatus": code if code in ("00", "07") else "02", **changes}
        self.transactions[page["vnp_TxnRef"], page["vnp_CreateDate"]] = fields
        return self.signed(fields, secret)

    def take_in_silence(self, payment):
        self.result(payment)

    def deliver(self, query):
        return self.shop.get(f"/v1/payments/vnpay/ipn?{query}").expect(200)["RspCode"]

    def pay(self, payment):
        assert self.deliver(self.result(payment)) == "00"

    def fail(self, payment):
        assert self.deliver(self.result(payment, "24")) in ("00", "02")

    def joined_digest(self, fields, names):
        return self.digest("|".join(fields.get(f"vnp_{name}", "") for name in names.split()))

    def answer(self, path, headers, text):
        """querydr."""
        asked = json.loads(text)
        assert (path, asked["vnp_Command"]) == ("/merchant_webapi/api/transaction", "querydr")
        if asked["vnp_SecureHash"] != self.joined_digest(asked, self.asked):
            return 200, {"vnp_ResponseCode": "97"}
        if asked["vnp_RequestId"] in self.inquiries:
            return 200, {"vnp_ResponseCode": "94"}
        self.inquiries.append(asked["vnp_RequestId"])
        found = self.transactions.get((asked["vnp_TxnRef"], asked["vnp_TransactionDate"]))
        if not found:
            return 200, {"vnp_ResponseCode": "91"}
        told = {"vnp_TransactionType": "01", **found, "vnp_ResponseId": str(next(numbers)),
                "vnp_Command": "querydr", "vnp_ResponseCode": "00", "vnp_Message": "Success"}
        return 200, {**told, "vnp_SecureHash": self.joined_digest(told, self.told)}
