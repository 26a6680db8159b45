import time

import pytest

from appliance.config.cluster import Cluster
from appliance.errors import (
    InvalidArgument,
    NotFound,
    TooLarge,
    UpstreamDenied,
    UpstreamUnavailable,
)
from appliance.upstream.hadoop_settings import implied_settings, namenode_urls
from appliance.upstream.http import Upstream
from appliance.upstream.work_dir import open_work_dir
from tests.support.standin import stand_in


def cluster(**fields):
    return Cluster(**{"id": "prod", "rm_url": "http://rm.example:8088", **fields})


def work_dir(**fields):
    configured = cluster(**fields)
    return open_work_dir(configured, Upstream(configured))


def remote_exception(status, name):
    return status, {"RemoteException": {"exception": name, "message": name}}


@pytest.fixture(params=["folder", pytest.param("hdfs", marks=pytest.mark.slow)])
def real(request, tmp_path):
    if request.param == "folder":
        yield work_dir(work_dir=f"file://{tmp_path}")
        return
    yarn = request.getfixturevalue("yarn")
    root = f"/user/{yarn.user}/work-dir-{time.time_ns()}"
    yield work_dir(**yarn.document | {"work_dir": root})
    yarn.delete(root)


async def test_files_go_in_and_come_back(real, tmp_path):
    (tmp_path / "source").write_bytes(b"x" * 3_000_000)
    assert await real.list("run") == []
    await real.write("run/结果 1.json", b"old")
    await real.write("run/结果 1.json", b"newer")
    await real.write("run/jars/app.jar", tmp_path / "source")

    assert await real.read("run/结果 1.json", max_bytes=5) == b"newer"
    assert await real.read("run/jars/app.jar") == b"x" * 3_000_000
    folder, file = await real.list("run")
    assert (folder.name, folder.is_folder, file.name, file.size) == ("jars", True, "结果 1.json", 5)
    with pytest.raises(TooLarge):
        await real.read("run/结果 1.json", max_bytes=4)
    with pytest.raises(InvalidArgument):
        await real.delete("run/../..")
    await real.delete("run")
    await real.delete("run")
    with pytest.raises(NotFound):
        await real.read("run/结果 1.json")


async def test_a_link_left_by_a_job_is_not_followed(tmp_path):
    (tmp_path / "private").write_text("private")
    (tmp_path / "work").mkdir()
    (tmp_path / "work/result.json").symlink_to(tmp_path / "private")
    with pytest.raises(InvalidArgument):
        await work_dir(work_dir=f"file://{tmp_path}/work").read("result.json")
    (tmp_path / "work/folder").symlink_to(tmp_path)
    entries = await work_dir(work_dir=f"file://{tmp_path}").list("work")
    assert [entry.is_folder for entry in entries] == [False, False]


async def test_a_standby_is_passed_over_and_only_the_datanode_gets_the_data():
    with (
        stand_in(lambda _: (201, "")) as datanode,
        stand_in(lambda _: remote_exception(403, "StandbyException")) as standby,
        stand_in(lambda _: (307, "", {"Location": f"{datanode.url}/data"})) as active,
    ):
        files = work_dir(work_dir="hdfs:///work", webhdfs_url=[standby.url, active.url])
        await files.write("a", b"first")
        await files.write("b", b"second")
    assert [request.body for request in datanode.requests] == [b"first", b"second"]
    assert [request.body for request in (*standby.requests, *active.requests)] == [b""] * 3


async def test_a_hung_namenode_is_overtaken_and_then_left_alone():
    with (
        stand_in(lambda _: (201, "")) as datanode,
        stand_in(lambda _: time.sleep(60)) as hung,
        stand_in(lambda _: (307, "", {"Location": f"{datanode.url}/data"})) as active,
    ):
        files = work_dir(work_dir="hdfs:///work", webhdfs_url=[hung.url, active.url])
        await files.write("a", b"first")
        await files.write("b", b"second")
    assert [request.body for request in datanode.requests] == [b"first", b"second"]
    assert len(hung.requests) == 1


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (remote_exception(403, "AccessControlException"), UpstreamDenied),
        (remote_exception(403, "StandbyException"), UpstreamUnavailable),
        ((404, "<html>Not here</html>"), UpstreamUnavailable),
        ((200, "<html>Sign in</html>"), UpstreamUnavailable),
        (None, UpstreamUnavailable),
        ((401, ""), UpstreamDenied),
        ((429, ""), UpstreamUnavailable),
        ((503, ""), UpstreamUnavailable),
        ((307, "", {"Location": "/again"}), UpstreamUnavailable),
    ],
)
async def test_a_fault_is_never_an_empty_folder_or_a_finished_write(reply, error):
    with stand_in(lambda _: reply) as namenode:
        files = work_dir(work_dir="hdfs:///work", webhdfs_url=namenode.url)
        for operation in (files.list, files.read, files.delete, lambda p: files.write(p, b"x")):
            with pytest.raises(error):
                await operation("run")


async def test_a_page_in_place_of_a_datanode_or_a_listing_is_an_outage():
    def namenode(request):
        if request.query["op"] in ("CREATE", "OPEN"):
            return 307, "", {"Location": f"{datanode.url}/data"}
        return {"status": "maintenance"}

    with stand_in(lambda _: "<html>Sign in</html>") as datanode, stand_in(namenode) as server:
        files = work_dir(work_dir="hdfs:///work", webhdfs_url=server.url)
        for operation in (files.list, files.read, files.delete, lambda p: files.write(p, b"x")):
            with pytest.raises(UpstreamUnavailable, match="as WebHDFS does"):
                await operation("run")


def test_namenodes_are_read_from_hadoop_conf_dir(tmp_path):
    settings = {
        "fs.defaultFS": "hdfs://ns",
        "dfs.nameservices": "ns",
        "dfs.http.policy": "HTTPS_ONLY",
        "dfs.ha.namenodes.ns": "a, b",
        "first": "a.${domain}",
        "domain": "example",
        "loop": "${loop}${loop}",
        "dfs.namenode.https-address.ns.a": "${first}:50470",
        "dfs.namenode.rpc-address.ns.b": "b.example:8020",
    }
    items = [
        f"<property><name>{k}</name><value>{v}</value></property>" for k, v in settings.items()
    ]
    head = '<?xml version="1.0" encoding="GBK"?><!-- 名称节点 -->'
    site = f"{head}<configuration>{''.join(items)}</configuration>"
    (tmp_path / "hdfs-site.xml").write_text(site, encoding="gbk")
    urls = namenode_urls(cluster(work_dir="hdfs:///work", hadoop_conf_dir=tmp_path))
    assert urls == ["https://a.example:50470", "https://b.example:9871"]


def test_a_few_fields_imply_the_rest():
    pair = ["https://rm1.example:8090", "https://rm2.example:8090"]
    plain = cluster(rm_url=pair, work_dir="hdfs://nn.example:8020/work")
    assert namenode_urls(plain) == ["http://nn.example:9870"]
    assert implied_settings(plain).items() >= {
        ("fs.defaultFS", "hdfs://nn.example:8020"),
        ("yarn.resourcemanager.ha.rm-ids", "rm1,rm2"),
        ("yarn.resourcemanager.hostname.rm2", "rm2.example"),
    }
