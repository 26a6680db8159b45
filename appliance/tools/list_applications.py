import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from appliance import limits
from appliance.clusters.application import Application
from appliance.clusters.query import ApplicationQuery, position
from appliance.clusters.yarn_reports import STATES_OF
from appliance.errors import InvalidArgument
from appliance.runtime.call import Call
from appliance.tools.declaration import Arguments, Result, tool

UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def _states(value: object) -> frozenset[str]:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    states = frozenset(text.upper().replace(",", " ").split()) - {"ALL"}
    if not states <= STATES_OF.keys():
        raise ValueError(f"use one or more of {', '.join(STATES_OF)}")
    return states


def _ago(value: object) -> object:
    if isinstance(value, str) and (age := re.fullmatch(r"(\d{1,5}) ?([smhd])", value.strip())):
        return datetime.now(UTC) - timedelta(**{UNITS[age[2]]: int(age[1])})
    return value


def _in_utc(time: datetime) -> datetime:
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    return max(time, datetime.fromtimestamp(0, UTC))


Text = WithJsonSchema({"type": "string"})
Time = Annotated[datetime, BeforeValidator(_ago), AfterValidator(_in_utc), Text]


class Input(Arguments):
    cluster_id: str
    state: Annotated[frozenset[str], BeforeValidator(_states), Text] | None = Field(
        None, description="Comma list of outcomes or YARN states, e.g. running,failed"
    )
    queue: str | None = None
    user: str | None = Field(None, max_length=limits.USER_CHARACTERS)
    name: str | None = Field(None, description="Part of the name")
    since: Time | None = Field(None, description="Start time: ISO 8601 (UTC), or an age like 2h")
    until: Time | None = None
    limit: int = Field(100, ge=1, le=limits.PAGE_ROWS)
    cursor: str | None = Field(None, pattern=r"^\d{1,11}\.\d+/.+$", description="A next_cursor")


class Output(Result):
    applications: list[Application]
    next_cursor: str | None = None
    note: str | None = None


@tool("read", read_only=True)
async def list_applications(call: Call, args: Input) -> Output:
    """List a cluster's applications, newest first."""
    backend = call.backend(args.cluster_id)
    started, _, app_id = (args.cursor or "").partition("/")
    query = ApplicationQuery(
        count=args.limit + 1,
        states=args.state or frozenset(),
        queue=args.queue or None,
        user=args.user or None,
        name=args.name or None,
        since=args.since,
        until=args.until,
        older_than=(float(started), app_id) if args.cursor else None,
    )
    if query.since and query.until and query.since > query.until:
        raise InvalidArgument("`since` is later than `until`.", "Swap them.")
    found = await backend.applications(query)
    page = found[: args.limit]
    return Output(
        applications=page,
        next_cursor="{:.6f}/{}".format(*position(page[-1])) if found[args.limit :] else None,
        note=backend.listing_note,
    )
