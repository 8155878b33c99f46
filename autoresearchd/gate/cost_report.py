"""Reading Anthropic's cost report."""

import time
from datetime import datetime
from decimal import Decimal

import httpx
import msgspec
from msgspec import Struct

from autoresearchd.config.schema import Organization

_MOST_PAGES = 40  # A month has at most 31 buckets, and a page at least one.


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
    url = organization.base_url.rstrip("/") + "/v1/organizations/cost_report"
    headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
    query = {"starting_at": f"{since:%Y-%m-%dT%H:%M:%SZ}", "limit": "31"}
    cents, deadline = Decimal(0), time.monotonic() + seconds
    try:
        with httpx.Client(headers=headers) as client:
            for _ in range(_MOST_PAGES):
                page = _get(client, url, query, deadline)
                cents += _cents(page)
                if not page.has_more:
                    return float(cents / 100)
                if not page.next_page or page.next_page == query.get("page"):
                    break
                query["page"] = page.next_page
    except httpx.HTTPStatusError as error:
        code = error.response.status_code
        hint = f"check that {organization.admin_key_env} holds an organization's admin key"
        raise Unreadable(f"HTTP {code}" + (f": {hint}" if code in (401, 403) else "")) from None
    except httpx.TimeoutException:
        raise Unreadable(f"no answer in {seconds:g} s") from None
    except (msgspec.DecodeError, RecursionError, ArithmeticError):
        raise Unreadable("the reply is no cost report in dollars: check budget.organization.base_url") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:  # The last: a SOCKS proxy.
        raise Unreadable(f"{type(error).__name__}: check the network and budget.organization") from None
    raise Unreadable("its pages do not end")


def _get(client: httpx.Client, url: str, query: dict[str, str], deadline: float) -> _Page:
    """The timeout of httpx is for each read, so a reply that trickles in would never meet it."""
    body = b""
    with client.stream("GET", url, params=query, timeout=max(deadline - time.monotonic(), 0.01)) as response:
        for chunk in response.raise_for_status().iter_bytes():
            body += chunk
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("")
    return msgspec.json.decode(body, type=_Page)


def _cents(page: _Page) -> Decimal:
    costs = [cost for bucket in page.data for cost in bucket.results]
    if any(cost.currency != "USD" or not abs(cost.amount) < 10**15 for cost in costs):
        raise ArithmeticError
    return sum((cost.amount for cost in costs), Decimal(0))
