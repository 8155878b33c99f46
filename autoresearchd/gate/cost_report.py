"""Reading Anthropic's cost report."""

import time
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import NamedTuple

import httpx
import msgspec
from msgspec import Struct

from autoresearchd.config.schema import Organization

_PATH = "/v1/organizations/cost_report"
_API_VERSION = "2023-06-01"
_BUCKETS_PER_PAGE = 31  # A bucket is a day.
_MOST_PAGES = 40  # A month has at most 31 buckets, and a page at least one.
_MOST_CENTS = 10**15
_SHORTEST_TIMEOUT = 0.01

# httpx raises ImportError for a SOCKS proxy, which needs another package.
_NETWORK_ERRORS = (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError)


class Unreadable(Exception):
    """The message gives the cause and the next step. It quotes neither request nor reply, which may hold the key."""


class Report(NamedTuple):
    spent_usd: float = 0.0
    last_day: date | None = None  # The latest that it shows a cost for. Today is often still missing.


class _Cost(Struct):
    amount: Decimal  # In cents.
    currency: str = "USD"


class _Bucket(Struct):
    results: list[_Cost]
    starting_at: datetime | None = None


class _Page(Struct):
    data: list[_Bucket]
    has_more: bool = False
    next_page: str | None = None


def read(organization: Organization, key: str, since: datetime, seconds: float) -> Report:
    """What the organization has spent since a moment. Raises Unreadable if that is not known within `seconds`."""
    url = organization.base_url.rstrip("/") + _PATH
    headers = {"x-api-key": key, "anthropic-version": _API_VERSION}
    deadline = time.monotonic() + seconds
    try:
        with httpx.Client(headers=headers) as client:
            return _add_up(_buckets_since(client, url, since, deadline))
    except httpx.HTTPStatusError as error:
        if error.response.status_code == httpx.codes.BAD_REQUEST and since.date() == datetime.now(UTC).date():
            return Report()  # A range that has no whole day yet is refused.
        raise Unreadable(_refusal(error.response.status_code, organization)) from None
    except httpx.TimeoutException:
        raise Unreadable(f"no answer in {seconds:g} s") from None
    except (msgspec.DecodeError, RecursionError, ArithmeticError):
        raise Unreadable("the reply is no cost report in dollars: check budget.organization.base_url") from None
    except _NETWORK_ERRORS as error:
        raise Unreadable(f"{type(error).__name__}: check the network and budget.organization") from None


def _buckets_since(client: httpx.Client, url: str, since: datetime, deadline: float) -> list[_Bucket]:
    query = {"starting_at": f"{since:%Y-%m-%dT%H:%M:%SZ}", "limit": str(_BUCKETS_PER_PAGE)}
    buckets = []
    for _ in range(_MOST_PAGES):
        page = _get_page(client, url, query, deadline)
        buckets += page.data
        if not page.has_more:
            return buckets
        if not page.next_page or page.next_page == query.get("page"):
            break
        query["page"] = page.next_page
    raise Unreadable("its pages do not end")


def _get_page(client: httpx.Client, url: str, query: dict[str, str], deadline: float) -> _Page:
    timeout = max(deadline - time.monotonic(), _SHORTEST_TIMEOUT)
    body = b""
    with client.stream("GET", url, params=query, timeout=timeout) as response:
        response.raise_for_status()
        for chunk in response.iter_bytes():
            body += chunk
            # The timeout of httpx is for each read, so a reply that trickles in would never meet it.
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("")
    return msgspec.json.decode(body, type=_Page)


def _add_up(buckets: list[_Bucket]) -> Report:
    """Raises ArithmeticError for an amount that is in another currency, absurd or not a number."""
    cents = Decimal(0)
    for bucket in buckets:
        for cost in bucket.results:
            if cost.currency != "USD" or abs(cost.amount) >= _MOST_CENTS:  # To compare NaN raises, too.
                raise ArithmeticError
            cents += cost.amount
    days = [bucket.starting_at.date() for bucket in buckets if bucket.results and bucket.starting_at]
    return Report(float(cents / 100), max(days, default=None))


def _refusal(status: int, organization: Organization) -> str:
    if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
        return f"HTTP {status}: check that {organization.admin_key_env} holds an organization's admin key"
    return f"HTTP {status}"
