"""Reading Anthropic's cost report."""

import time
from datetime import datetime
from decimal import Decimal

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


class _Cost(Struct):
    amount: Decimal  # In cents.
    currency: str = "USD"


class _Bucket(Struct):
    results: list[_Cost]


class _Page(Struct):
    data: list[_Bucket]
    has_more: bool = False
    next_page: str | None = None


def spent_usd(organization: Organization, key: str, since: datetime, seconds: float) -> float:
    """What the organization has spent since a moment. Raises Unreadable if that is not known within `seconds`."""
    url = organization.base_url.rstrip("/") + _PATH
    headers = {"x-api-key": key, "anthropic-version": _API_VERSION}
    deadline = time.monotonic() + seconds
    try:
        with httpx.Client(headers=headers) as client:
            return float(_cents_since(client, url, since, deadline) / 100)
    except httpx.HTTPStatusError as error:
        raise Unreadable(_refusal(error.response.status_code, organization)) from None
    except httpx.TimeoutException:
        raise Unreadable(f"no answer in {seconds:g} s") from None
    except (msgspec.DecodeError, RecursionError, ArithmeticError):
        raise Unreadable("the reply is no cost report in dollars: check budget.organization.base_url") from None
    except _NETWORK_ERRORS as error:
        raise Unreadable(f"{type(error).__name__}: check the network and budget.organization") from None


def _cents_since(client: httpx.Client, url: str, since: datetime, deadline: float) -> Decimal:
    query = {"starting_at": f"{since:%Y-%m-%dT%H:%M:%SZ}", "limit": str(_BUCKETS_PER_PAGE)}
    cents = Decimal(0)
    for _ in range(_MOST_PAGES):
        page = _get_page(client, url, query, deadline)
        cents += _cents_on(page)
        if not page.has_more:
            return cents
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


def _cents_on(page: _Page) -> Decimal:
    """Add up a page. Raises ArithmeticError for an amount that is in another currency, absurd or not a number."""
    cents = Decimal(0)
    for bucket in page.data:
        for cost in bucket.results:
            if cost.currency != "USD" or abs(cost.amount) >= _MOST_CENTS:  # To compare NaN raises, too.
                raise ArithmeticError
            cents += cost.amount
    return cents


def _refusal(status: int, organization: Organization) -> str:
    if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
        return f"HTTP {status}: check that {organization.admin_key_env} holds an organization's admin key"
    return f"HTTP {status}"
