"""`budget.organization`, against a cost report on loopback."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from harness.world import says, wait_for

from autoresearchd.config.load import load
from autoresearchd.gate import organization
from autoresearchd.log.log import Log

ADMIN_KEY = "dummy-admin-key-for-tests"


def page(*cents, next_page=None):
    buckets = [{"results": [{"amount": amount, "currency": "USD"}]} for amount in cents]
    return {"data": [*buckets, {"results": []}], "has_more": bool(next_page), "next_page": next_page}


class Report(ThreadingHTTPServer):
    def __init__(self, world):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.world, self.repo = world, world.repo()
        self.pages, self.status, self.requests = {None: page("0")}, 200, []

    def configure(self, project=None, **keys):
        usual = {"monthly_usd": 100, "admin_key_env": "BILLING", "base_url": f"http://127.0.0.1:{self.server_port}"}
        self.world.configure(self.world.project(self.repo, **project or {}), budget={"organization": usual | keys})

    def let_pass(self, minutes):
        """Make the last reading older."""
        file = self.world.state / "live" / "cost-report.json"
        reading = json.loads(file.read_text())
        file.write_text(json.dumps(reading | {name: reading[name] - 60 * minutes for name in ("tried", "read")}))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append((url.path, query, self.headers))
        if self.server.status is None:
            self.rfile.read(1)  # Until the client gives up.
            return
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.pages[query.get("page")]).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def report(world):
    world.env["BILLING"] = ADMIN_KEY
    with Report(world) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        server.configure()
        yield server
        server.shutdown()


def test_pages_of_cents_are_read_once_a_minute_and_our_own_spending_is_added(world, report):
    report.pages = {None: page("4000.5", "4999.5", next_page="two"), "two": page("700")}
    world.always(says(cost_usd=1.5))

    message = world.cli("run", "app", code=1).stderr

    assert len(world.rows()) == 1
    assert "budget: $1.50 left of the organization's month, needs $2.00 for an experiment; looks again" in message
    budget = world.json("status")["budget"]
    assert (budget["remaining_usd"], budget["organization"]["spent_usd"]) == (1.5, 98.5)
    (path, query, headers), second = report.requests
    assert path == "/v1/organizations/cost_report"
    assert query == {"starting_at": f"{datetime.now(UTC):%Y-%m}-01T00:00:00Z", "limit": "31"}
    assert (headers["x-api-key"], headers["anthropic-version"]) == (ADMIN_KEY, "2023-06-01")
    assert second[1]["page"] == "two"


def spend(world, dollars, when):
    row = {"v": 1, "type": "experiment", "time": when.isoformat(), "project": "old", "id": 1, "status": "discard"}
    world.state.mkdir(exist_ok=True)
    with (world.state / "log.jsonl").open("a") as log:
        print(json.dumps(row | {"cost_usd": dollars}), file=log)


def test_our_own_spending_is_added_for_the_days_that_the_report_lacks(world, report):
    now = datetime.now(UTC)
    bucket = {"starting_at": f"{now - timedelta(days=3):%Y-%m-%d}T00:00:00Z", "results": [{"amount": "5000"}]}
    report.pages = {None: {"data": [bucket]}}
    spend(world, 20, now - timedelta(days=3))
    spend(world, 4, now - timedelta(days=1))
    spend(world, 2, now)

    assert world.json("status")["budget"]["organization"]["spent_usd"] == 56


@pytest.mark.parametrize(("days_of_the_month_gone", "is_open"), [(0, True), (1, False)])
def test_a_400_on_the_first_of_the_month_is_an_empty_report(
    world, report, monkeypatch, days_of_the_month_gone, is_open
):
    monkeypatch.setenv("HOME", str(world.home))
    monkeypatch.setenv("BILLING", ADMIN_KEY)
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    monkeypatch.setattr(organization, "_month_start", lambda: midnight - timedelta(days=days_of_the_month_gone))
    report.status = 400
    spend(world, 2, midnight)
    config = load(world.config_file)

    organization.refresh(config)

    assert (organization.reasons(config, Log().history()) == []) == is_open
    if is_open:
        assert organization.month(config, Log().history()).spent_usd == 2


def test_the_gate_closes_after_fifteen_minutes_without_a_reading(world, report):
    def gate_after(minutes):
        report.let_pass(minutes)
        return world.json("status")["gate"]

    assert world.json("status")["gate"]["open"]
    report.status = 500
    assert gate_after(2)["open"]
    assert gate_after(14)["reasons"][0].startswith("cost report: cannot be read (HTTP 500); opens when it can")
    report.status = 200
    assert gate_after(2)["open"]


def test_the_month_is_used_up_only_by_a_reading_that_is_still_trusted(world, report, monkeypatch):
    monkeypatch.setenv("HOME", str(world.home))

    def is_used_up():
        world.cli("status")  # It reads the report.
        return organization.is_used_up(load(world.config_file), Log().history())

    assert not is_used_up()
    report.pages = {None: page("9900")}
    report.let_pass(2)
    assert is_used_up()
    report.status = 500
    report.let_pass(16)
    assert not is_used_up()


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (401, {"error": ADMIN_KEY}, "HTTP 401: check that BILLING holds an organization's admin key"),
        (200, page("NaN"), "no cost report"),
        (200, page("1", next_page="again"), "its pages do not end"),
        (None, {}, "no answer in 3 s"),
    ],
)
def test_with_no_reading_at_all_it_is_closed(world, report, status, body, cause):
    report.status, report.pages = status, {None: body, "again": body}
    assert cause in world.json("status")["gate"]["reasons"][0]


def test_a_missing_key_is_named_and_may_come_from_claude_codes_settings(world, report):
    del world.env["BILLING"]
    assert "BILLING is not set" in world.cli("run", "app", code=1).stderr
    (world.claude_dir / "settings.json").write_text(json.dumps({"env": {"BILLING": ADMIN_KEY}}))
    assert world.json("status")["gate"]["open"]


@pytest.mark.slow
def test_the_admin_key_goes_nowhere_else(world, report):
    report.configure({"benchmarks": ['env >> "$SHARED/seen"'], "stop": {"experiments": 1}})
    (world.shared / "found").write_text(f"found {ADMIN_KEY}\n")
    world.always('env >> "$SHARED/seen"; cat "$SHARED/found"')

    world.cli("start")
    wait_for(world.rows, "the experiment")

    assert "AUTORESEARCH_ROLE" in (seen := (world.shared / "seen").read_text())
    assert ADMIN_KEY not in seen + world.tmux("show-environment", "-g") + world.screen("=autoresearch:1")
    assert "found [key]" in world.saved(1, "output.txt")
    world.cli("stop")
    assert not any(ADMIN_KEY.encode() in file.read_bytes() for file in world.state.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"monthly_usd": 1}, "monthly_usd: is $1.00 and budget.experiment_usd $2.00, so no experiment could ever"),
        ({"admin_key_env": ADMIN_KEY}, "admin_key_env: expected the name of the variable"),
        ({"base_url": "127.0.0.1"}, "base_url: expected an https:// address"),
    ],
)
def test_a_wrong_config_is_refused(world, report, keys, expected):
    report.configure(**keys)
    message = world.cli("status", code=2).stderr
    assert expected in message
    assert ADMIN_KEY not in message
