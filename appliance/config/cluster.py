"""`kind: Cluster`."""

from typing import Annotated, Literal, Self

from pydantic import ByteSize, Field, SecretStr, model_validator

from appliance.config.allowlist import AllowlistEntry
from appliance.config.fields import (
    AnyCase,
    BaseUrl,
    BearerToken,
    Document,
    Id,
    LocalPath,
    OneOrMany,
    SettingText,
)
from appliance.config.submit_policy import SubmitPolicy

REQUIRED_BY_TYPE = {"yarn": ["rm_url"], "history": ["shs_url"]}
REQUIRED_BY_AUTH = {
    "basic": ["auth_username", "auth_password"],
    "bearer": ["auth_token"],
    "kerberos": ["kerberos_principal", "kerberos_keytab"],
}


class Cluster(Document):
    kind: Literal["Cluster"] = "Cluster"
    id: Id
    name: str | None = None
    description: str | None = None
    type: Annotated[Literal["yarn", "history", "local"], AnyCase] = "yarn"
    is_active: bool = True

    rm_url: Annotated[tuple[BaseUrl, ...], OneOrMany] = Field(
        (), description="The ResourceManager, or a list of them for HA."
    )
    shs_url: BaseUrl | None = Field(None, description="The Spark History Server.")
    log_server_url: BaseUrl | None = Field(
        None, description="The JobHistoryServer or timeline server with the aggregated logs."
    )
    webhdfs_url: Annotated[tuple[BaseUrl, ...], OneOrMany] = Field(
        (), description="The NameNode's web address, or a list for HA, to reach work_dir."
    )
    timeout_seconds: float = Field(30, gt=0, description="For one upstream request.")

    auth_type: Annotated[Literal["none", "simple", "basic", "bearer", "kerberos"], AnyCase] = "none"
    auth_username: str | None = Field(None, description="With `simple`, the default is yarn.")
    auth_password: SecretStr | None = None
    auth_token: BearerToken = None
    kerberos_principal: str | None = None
    kerberos_keytab: LocalPath | None = None
    ssl_verify: bool = True
    ssl_ca_bundle: LocalPath | None = None
    url_allowlist: tuple[AllowlistEntry, ...] = ()

    spark_submit_execute_bin: str | None = Field(None, description="Default: the bundled client.")
    hadoop_conf_dir: LocalPath | None = None
    hadoop_conf: dict[str, SettingText] = Field(
        {}, description="Hadoop settings, instead of or on top of hadoop_conf_dir."
    )
    spark_conf: dict[str, SettingText] = Field(
        {}, description="Spark settings for every submission, exempt from the argument policy."
    )
    work_dir: str | None = Field(None, description="For staged jars and the results of runs.")
    default_submit_args: tuple[SettingText, ...] = ()
    submit_policy: SubmitPolicy = SubmitPolicy()
    rate_limit_per_min: int = Field(10, ge=0, description="Submissions a minute; 0 is unlimited.")

    allow_host_execution: bool = Field(
        False, description="For `local`: run agents' code beside the appliance, unconfined."
    )
    container_image: str | None = Field(None, description="For `local`: the image that runs jobs.")
    require_spark: bool = Field(False, description="A run that cannot execute is an error.")
    max_run_seconds: float = Field(
        4 * 3600, gt=0, description="A run of a plan that takes longer is killed."
    )
    scan_budget: ByteSize = Field(
        ByteSize(10**12),
        description="The most that one plan may be estimated to read; 0 is unlimited.",
    )

    analyzer: dict[str, float] = Field({}, description="Overrides the rules' named thresholds.")

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        missing = [
            f"{key}: {value} needs {field}"
            for key, value, required in (
                ("type", self.type, REQUIRED_BY_TYPE),
                ("auth_type", self.auth_type, REQUIRED_BY_AUTH),
            )
            for field in required.get(value, [])
            if not getattr(self, field)
        ]
        if missing:
            raise ValueError("; ".join(missing))
        if self.allow_host_execution and self.type != "local":
            raise ValueError("allow_host_execution is only for type: local")
        return self

    @property
    def endpoints(self) -> dict[str, str]:
        """The configured servers by role."""
        urls = {
            **{f"rm{n}": url for n, url in enumerate(self.rm_url, 1)},
            "shs": self.shs_url,
            "log_server": self.log_server_url,
            **{f"webhdfs{n}": url for n, url in enumerate(self.webhdfs_url, 1)},
        }
        return {role: url for role, url in urls.items() if url}

    @property
    def servers(self) -> tuple[str, ...]:
        return tuple(self.endpoints.values())

    @property
    def simple_user(self) -> str | None:
        return (self.auth_username or "yarn") if self.auth_type == "simple" else None
