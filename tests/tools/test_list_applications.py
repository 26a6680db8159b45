import random

import pytest

from tests.support.appliance import serve
from tests.support.resource_manager import EPOCH_MS, report, resource_manager, yarn_document
from tests.support.standin import stand_in

REPORTS = [
    *(report(n, startedTime=EPOCH_MS + n // 3 * 1001) for n in range(1, 251)),
    report(251, "FINISHED", "FAILED", queue="agents", name="Nightly Report"),
    report(252, "FAILED", "FAILED", queue="root.agents", user="alice"),
    report(253, "RUNNING", "SUCCEEDED"),
    report(254, "ACCEPTED", "UNDEFINED"),
    report(255, "FINISHED", "KILLED"),
    report(256, "FINISHED", "UNDEFINED"),
]


@pytest.fixture(scope="module")
def rm():
    with stand_in(resource_manager(random.Random(1).sample(REPORTS, len(REPORTS)))) as server:
        yield server


@pytest.fixture(scope="module")
async def app(tmp_path_factory, rm):
    async with serve(tmp_path_factory.mktemp("listing"), [yarn_document(rm.url)]) as app:
        yield app


def numbers(answer):
    return [int(app["app_id"][-4:]) for app in answer["applications"]]


async def test_pages_are_newest_first_and_miss_nothing_among_equal_start_times(app):
    page = await app.call("list_applications", cluster_id="yarn")
    seen = numbers(page)
    assert len(seen) == 100
    while cursor := page.get("next_cursor"):
        page = await app.call("list_applications", cluster_id="yarn", cursor=cursor, limit=37)
        seen += numbers(page)
    assert seen == list(range(256, 0, -1))


async def test_a_later_listing_asks_only_for_recent_applications(app, rm):
    await app.call("list_applications", cluster_id="yarn")
    rm.requests.clear()
    assert numbers(await app.call("list_applications", cluster_id="yarn", limit=2)) == [256, 255]
    (request,) = rm.requests
    assert request.query["startedTimeBegin"] == str(EPOCH_MS + 254_000)


async def test_the_outcome_reconciles_state_and_final_status(app):
    listed = (await app.call("list_applications", cluster_id="yarn", limit=7))["applications"]
    outcomes = ["unknown", "killed", "pending", "running", "failed", "failed", "succeeded"]
    assert [found["outcome"] for found in listed] == outcomes


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"state": "failed"}, [252, 251]),
        ({"state": "Running, pending"}, [254, 253]),
        ({"state": ["ACCEPTED", "KILLED"]}, [255, 254]),
        ({"queue": "agents"}, [252, 251]),
        ({"queue": "root.agents"}, [252, 251]),
        ({"user": "alice"}, [252]),
        ({"name": "nightly"}, [251]),
        ({"since": "2026-09-21T14:17:34Z", "until": "2026-09-21 14:17:35"}, [255, 254]),
        ({"since": "2h"}, []),
    ],
)
async def test_filters(app, filters, expected):
    assert numbers(await app.call("list_applications", cluster_id="yarn", **filters)) == expected


async def test_a_user_too_long_for_a_url_is_the_callers_error(app):
    error = await app.error("list_applications", cluster_id="yarn", user="u" * 70_000)
    assert error["code"] == "invalid_argument"
