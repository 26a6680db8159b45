"""Authentication, failover and faults, as an agent sees them."""

import ssl
import threading

import pytest
import trustme

from tests.support.appliance import serve
from tests.support.resource_manager import report, resource_manager, yarn_document
from tests.support.standin import stand_in

APP = report(1)
HEALTHY = resource_manager([APP])
HUNG = threading.Event()


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with stand_in(HEALTHY) as one, stand_in(HEALTHY) as two, stand_in(HEALTHY, tls) as secure:
        secure.bundle = tmp_path_factory.mktemp("ca") / "ca.pem"
        authority.cert_pem.write_to_path(secure.bundle)
        yield one, two, secure
        HUNG.set()


@pytest.fixture
def rm(servers):
    for server in servers:
        server.handler = HEALTHY
        server.requests.clear()
    return servers[0]


@pytest.fixture(scope="module")
async def app(tmp_path_factory, servers):
    one, two, secure = servers
    folder = tmp_path_factory.mktemp("upstream")
    (folder / "secret").write_text("s3cret-value\n")
    secret = str(folder / "secret")
    documents = [
        yarn_document(one.url, timeout_seconds=2),
        yarn_document([one.url, two.url], "ha"),
        yarn_document(one.url, "simple", auth_type="simple"),
        yarn_document(
            one.url, "basic", auth_type="basic", auth_username="u", auth_password_file=secret
        ),
        yarn_document(one.url, "bearer", auth_type="bearer", auth_token_file=secret),
        yarn_document(f"{one.url}/gateway/yarn/", "prefixed"),
        yarn_document(f"{one.url}/gateway/default/resourcemanager", "knox"),
        yarn_document(secure.url, "private-ca", ssl_ca_bundle=str(secure.bundle)),
        yarn_document(secure.url, "unknown-ca"),
        yarn_document(one.url, "with-history", shs_url=two.url),
    ]
    async with serve(folder, documents) as app:
        yield app


async def listed(app, cluster_id):
    answer = await app.call("list_applications", cluster_id=cluster_id, state="succeeded")
    return [found["app_id"] for found in answer["applications"]]


@pytest.mark.parametrize(
    ("cluster_id", "header", "user"),
    [
        ("yarn", None, None),
        ("simple", None, "yarn"),
        ("basic", "Basic dTpzM2NyZXQtdmFsdWU=", None),
        ("bearer", "Bearer s3cret-value", None),
    ],
)
async def test_each_auth_type(app, rm, cluster_id, header, user):
    assert await listed(app, cluster_id) == [APP["id"]]
    (request,) = rm.requests
    assert (request.headers["Authorization"], request.query.get("user.name")) == (header, user)


@pytest.mark.parametrize(
    ("cluster_id", "prefix"),
    [
        ("prefixed", "/gateway/yarn/ws/v1/cluster"),
        ("knox", "/gateway/default/resourcemanager/v1/cluster"),
    ],
)
async def test_a_path_prefix_is_kept(app, rm, cluster_id, prefix):
    rm.handler = resource_manager([APP], prefix)
    assert await listed(app, cluster_id) == [APP["id"]]


async def test_a_private_ca_is_trusted_only_where_it_is_configured(app, rm):
    assert await listed(app, "private-ca") == [APP["id"]]
    assert (
        "CERTIFICATE" in (await app.error("list_applications", cluster_id="unknown-ca"))["message"]
    )


@pytest.mark.parametrize(
    "standby",
    [
        (307, "", {"Location": "/ws/v1/cluster/apps"}),
        (200, "This is standby RM.", {"Refresh": "3; url=/"}),
        (503, ""),
        (500, ""),
        (429, ""),
        (404, "404 page not found"),
        "<html>Down for maintenance</html>",
        {"error": "session expired"},
        None,
    ],
)
async def test_failover_keeps_the_query_in_both_directions(app, rm, servers, standby):
    for passive, active in (servers[:2], servers[1::-1]):
        passive.handler, active.handler = lambda request: standby, HEALTHY
        assert await listed(app, "ha") == [APP["id"]]
        assert active.requests[-1].query["states"] == "FINISHED"


async def test_credentials_do_not_follow_a_redirect_out_of_the_cluster(app, rm, servers):
    stranger = servers[1]
    rm.handler = lambda request: (307, "", {"Location": stranger.url + request.path})
    error = await app.error("list_applications", cluster_id="bearer")
    assert error["code"] == "upstream_unavailable"
    assert not stranger.requests


def truncated(request):
    request.raw.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n{"apps":')


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (lambda request: None, "upstream_unavailable"),
        (truncated, "upstream_unavailable"),
        (lambda request: HUNG.wait(60) and None, "upstream_unavailable"),
        (lambda request: "<html>Sign in</html>", "upstream_unavailable"),
        (lambda request: {"status": "ok"}, "upstream_unavailable"),
        (lambda request: (200, "junk", {"Content-Encoding": "gzip"}), "upstream_unavailable"),
        (lambda request: (302, "", {"Location": request.path}), "upstream_unavailable"),
        (lambda request: (404, "<html>No route</html>"), "upstream_unavailable"),
        (lambda request: (400, "<html>Plain HTTP on an HTTPS port</html>"), "upstream_unavailable"),
        (lambda request: (429, "Slow down"), "upstream_unavailable"),
        (lambda request: (503, "Busy"), "upstream_unavailable"),
        (lambda request: (401, "Who are you?"), "upstream_denied"),
        (lambda request: (403, "No"), "upstream_denied"),
    ],
)
async def test_a_fault_is_never_an_empty_list(app, rm, fault, code):
    rm.handler = fault
    assert (await app.error("list_applications", cluster_id="yarn"))["code"] == code


async def test_a_read_is_retried_after_a_passing_fault(app, rm):
    faults = [(503, "Busy"), None]
    rm.handler = lambda request: faults.pop() if faults else HEALTHY(request)
    assert await listed(app, "yarn") == [APP["id"]]


async def test_a_server_that_asks_for_a_pause_is_left_alone(app, rm):
    rm.handler = lambda request: (429, "", {"Retry-After": "120"})
    error = await app.error("list_applications", cluster_id="yarn")
    assert (error["hint"], len(rm.requests)) == ("Try again in 120 s, as it asks.", 1)


@pytest.mark.slow
@pytest.mark.parametrize("reply", [None, (302, "", {"Location": "again"})])
async def test_retries_and_redirects_share_one_deadline(app, rm, reply):
    rm.handler = lambda request: HUNG.wait(1.1) or reply
    error = await app.error("list_applications", cluster_id="yarn")
    assert "did not answer in time" in error["message"]
    assert len(rm.requests) <= 2


async def test_a_secret_that_a_server_echoes_is_masked(app, rm):
    rm.handler = lambda request: (403, "s3cret-value is not valid")
    error = await app.error("list_applications", cluster_id="bearer")
    assert error["message"].endswith("403: *** is not valid")


@pytest.mark.parametrize(
    ("yarn_status", "history_status", "code"),
    [
        (404, 404, "not_found"),
        (500, 404, "upstream_unavailable"),
        (404, 500, "upstream_unavailable"),
    ],
)
async def test_not_found_needs_every_source_to_say_so(
    app, rm, servers, yarn_status, history_status, code
):
    rm.handler = lambda request: (yarn_status, {"RemoteException": {"message": "no app"}})
    servers[1].handler = lambda request: (history_status, "no such app")
    for tool in ("get_application_status", "fetch_spark_metrics"):
        assert (await app.error(tool, cluster_id="with-history", app_id=APP["id"]))["code"] == code
