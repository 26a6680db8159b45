"""A cluster's Hadoop settings: hadoop_conf, over hadoop_conf_dir or what its fields imply."""

import re
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

from appliance.config.cluster import Cluster
from appliance.errors import UpstreamUnavailable

SITE_FILES = ("core-site.xml", "hdfs-site.xml", "yarn-site.xml")
VARIABLE = re.compile(r"\$\{([^${}]+)\}")
REPLACEMENTS = 20
NAMENODE_HTTP_PORT = 9870
NAMENODE_HTTPS_PORT = 9871


def hadoop_settings(cluster: Cluster) -> dict[str, str]:
    """Reads files: call it in a thread."""
    settings: dict[str, str] = {}
    if cluster.hadoop_conf_dir:
        for name in SITE_FILES:
            settings |= _read_site_file(cluster.hadoop_conf_dir / name)
    else:
        settings |= implied_settings(cluster)
    settings |= cluster.hadoop_conf
    return {key: _expanded(value, settings) for key, value in settings.items()}


def implied_settings(cluster: Cluster) -> dict[str, str]:
    """Enough to submit to a cluster whose RPC ports are Hadoop's defaults."""
    settings = {}
    work_dir = urlsplit(cluster.work_dir or "")
    if work_dir.scheme == "hdfs" and work_dir.netloc:
        settings["fs.defaultFS"] = f"hdfs://{work_dir.netloc}"
    if cluster.auth_type == "kerberos":
        settings["hadoop.security.authentication"] = "kerberos"
    managers = [urlsplit(url) for url in cluster.rm_url]
    suffixes = [f".rm{n}" for n in range(1, len(managers) + 1)] if len(managers) > 1 else [""]
    for suffix, url in zip(suffixes, managers, strict=False):
        web = "webapp.https.address" if url.scheme == "https" else "webapp.address"
        settings[f"yarn.resourcemanager.hostname{suffix}"] = url.hostname or ""
        settings[f"yarn.resourcemanager.{web}{suffix}"] = url.netloc
        if url.scheme == "https":
            settings["yarn.http.policy"] = "HTTPS_ONLY"
    if len(managers) > 1:
        settings["yarn.resourcemanager.ha.enabled"] = "true"
        settings["yarn.resourcemanager.ha.rm-ids"] = ",".join(s[1:] for s in suffixes)
    return settings


def file_system_authorities(cluster: Cluster) -> set[str]:
    """What may stand between hdfs:// and the path."""
    settings = hadoop_settings(cluster)
    urls = [urlsplit(uri) for uri in (_default_file_system(settings), cluster.work_dir or "")]
    known = {"", *_items(settings, "dfs.nameservices"), *(url.netloc for url in urls)}
    known |= {v for key, v in settings.items() if key.startswith("dfs.namenode.rpc-address")}
    known |= {name.removesuffix(":8020") for name in known}
    return known | {f"{name}:8020" for name in known if name and ":" not in name}


def namenode_urls(cluster: Cluster) -> list[str]:
    """The web addresses of the NameNodes that hold work_dir."""
    settings = hadoop_settings(cluster)
    authority = urlsplit(cluster.work_dir or "").netloc
    authority = authority or urlsplit(_default_file_system(settings)).netloc
    secure = settings.get("dfs.http.policy", "").upper() == "HTTPS_ONLY"
    scheme, port = ("https", NAMENODE_HTTPS_PORT) if secure else ("http", NAMENODE_HTTP_PORT)
    suffixes = [f".{authority}.{n}" for n in _items(settings, f"dfs.ha.namenodes.{authority}")]
    federated = authority in _items(settings, "dfs.nameservices")
    urls = []
    for suffix in suffixes or [f".{authority}" if federated else ""]:
        address = settings.get(f"dfs.namenode.{scheme}-address{suffix}", f"0.0.0.0:{port}")
        rpc = settings.get(f"dfs.namenode.rpc-address{suffix}", authority)
        if address.startswith("0.0.0.0:"):
            address = address.replace("0.0.0.0", re.sub(r":\d+$", "", rpc))
        if not address.startswith(":"):
            urls.append(f"{scheme}://{address}")
    return urls


def _expanded(value: str, settings: dict[str, str]) -> str:
    """A variable may name another, as in Hadoop, which gives up after as many replacements."""
    for _ in range(REPLACEMENTS):
        if not (known := next((m for m in VARIABLE.finditer(value) if m[1] in settings), None)):
            break
        value = value[: known.start()] + settings[known[1]] + value[known.end() :]
    return value


def _default_file_system(settings: dict[str, str]) -> str:
    return settings.get("fs.defaultFS") or settings.get("fs.default.name", "")


def _items(settings: dict[str, str], key: str) -> list[str]:
    return settings.get(key, "").replace(",", " ").split()


def _read_site_file(path: Path) -> dict[str, str]:
    try:
        root = ElementTree.fromstring(_text(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ElementTree.ParseError, LookupError, ValueError) as error:
        raise UpstreamUnavailable(
            f"Cannot read {path.name} in hadoop_conf_dir: {error}",
            "Ask the platform team to correct this file.",
        ) from error
    return {
        item.findtext("name", "").strip(): item.findtext("value", "").strip()
        for item in root.iter("property")
    }


def _text(xml: bytes) -> bytes | str:
    """Hadoop reads any declared encoding, but Python's parser none such as GBK."""
    declared = re.match(rb"<\?xml[^>]* encoding=.([\w-]+)", xml)
    return xml.decode(declared[1].decode()) if declared else xml
