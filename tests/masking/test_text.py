import json
from base64 import b64encode
from urllib.parse import quote, quote_plus

import orjson
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from appliance.masking import Masker

MASKER = Masker()
VALUE = "Zq7hunter2Xk"

# § stands for the secret. Nothing else may change.
SPELLINGS = r"""
password=§
a PASSWORD=§ b
password = §
password: §
connecting with password:§ as bob
Using token: §
password="§" user="bob"
password='§' next
{"password": "§", "user": "bob"}
{"clientSecret":"§"}
{'api_key': '§'}
{\"password\":\"§\",\"user\":\"bob\"}
{"cmd":"run password=§","user":"bob"}
[["spark.hadoop.fs.s3a.secret.key","§"],["spark.app.name","x"]]
{"name":"DB_PASSWORD","value":"§"}
{"key":"fs.s3a.access.key","value":"§","isFinal":false}
{"args":["--password","§","--user","bob"]}
[('spark.ssl.keyPassword', '§')]
(spark.ssl.keyStorePassword,§)
Map(user -> bob, password -> §, driver -> pg)
.option("password", "§").load()
os.environ["API_TOKEN"] = "§"
OPTIONS (user 'bob', password '§')
CREATE USER bob IDENTIFIED BY '§';
<property><name>javax.jdo.option.ConnectionPassword</name><value>§</value></property>
<name>fs.s3a.secret.key</name>⏎  <value>§</value>
<name>ssl.server.keystore.password</name>⏎<value><![CDATA[§]]></value>
<password>§</password>
<tr><td>spark.my.secret</td><td>§</td></tr>
password=&quot;§&quot; next
- name: DB_PASSWORD⏎  value: §⏎- name: OTHER
password: |⏎  §⏎  §⏎user: bob
run --password § --user bob
run --password=§ --user bob
run --db-password "§" --user bob
run -storepassword § x
'--password' '§' '--user'
--conf spark.hadoop.fs.s3a.access.key=§ --conf a=b
--conf "spark.x.password=§" app.py
java -Djavax.net.ssl.trustStorePassword=§ -Xmx1g
'-Dspark.authenticate.secret=§' next
export AWS_SECRET_ACCESS_KEY="§"
AWS_ACCESS_KEY_ID=§ AWS_SESSION_TOKEN=§ run
PGPASSWORD=§ psql
DB_PASS=§
DB_PASSWORD_PROD=§
spark.executorEnv.HF_TOKEN=§
spark.hadoop.fs.s3a.secret.key   §
spark.redis.auth.password2=§
spark.my.secret.value=§
spark.myToken=§
fs.azure.account.key.store.dfs.core.windows.net=§
fs.azure.sas.data.store.blob.core.windows.net=§
fs.azure.account.oauth2.client.secret.store.dfs.core.windows.net=§
fs.s3a.server-side-encryption.key=§
fs.s3n.awsSecretAccessKey=§
kafka.basic.auth.user.info=§
AccountName=store;AccountKey=§;EndpointSuffix=core.windows.net
jdbc:postgresql://db:5432/x?user=bob&password=§&ssl=true
jdbc:sqlserver://db;user=bob;password=§;encrypt=true
Driver=x;UID=bob;PWD=§;
jdbc:oracle:thin:bob/§@db:1521/x
jdbc:mysql://bob:§@db/x
redis://:§@cache:6379
https:\/\/bob:§@host\/x
https://bucket.example/o?X-Amz-Signature=§&X-Amz-Expires=60
https://store.example/c?sv=2020&sig=§&se=1
http://nn/webhdfs/v1/x?op=OPEN&delegation=§&offset=0
next=login%3Fpassword%3D§ x
{"Token":{"urlString":"§"}}
Authorization: §
> proxy-authorization: §
curl -H "Authorization: §" https://host/
sent Bearer § to it
Cookie: §
Set-Cookie: §
X-Api-Key: §
PlainLoginModule required username="bob" password="§";
sasl.jaas.config=ScramLoginModule required username=\"bob\" password=\"§\";
-----BEGIN RSA PRIVATE KEY-----⏎§⏎§⏎-----END RSA PRIVATE KEY-----⏎next
-----BEGIN PRIVATE KEY-----⏎§
{"pem":"-----BEGIN PRIVATE KEY-----§-----END PRIVATE KEY-----"}
ApplicationMaster --class App --arg '--password' --arg '§' --arg '--user'
Arguments:⏎--arg⏎--token⏎--arg⏎§⏎--arg⏎next
args:⏎  - --password⏎  - §⏎  - --verbose
spark.driver.extraJavaOptions=-Ddb.password\=§ -Dx\=1
{"options":"-Ddb.password\u003d§","user":"bob"}
body=%7B%22password%22%3A§ x
Map("user" -> "bob", "password" -> "§")
val password: String = "§"
OPTIONS (`password` '§')
{"passwords": ["§", "§"], "users": ["bob", "eve"]}
{"password": {"value": "§"}}
{"name":"DB_PASSWORD","type":"text","hidden":true,"value":"§"}
password:⏎  §⏎user: bob
password: |2⏎  §⏎user: bob
<name> a.password </name>⏎<description>Of the store</description>⏎<value>§</value>
<entry key="password">§</entry>
<password encrypted="false">§</password>
<td>spark.x.password</td><td class="wide">§</td>
|spark.x.password|§   |
machine db login bob password §
The password is §.
connecting with password [§]
password= § user= bob
aws configure set aws_secret_access_key §
数据库密码: § 完
spark.executorEnv.OPENAI_KEY=§
export STRIPE_KEY="§"
GITHUB_PAT=§ DB_PW=§ dbPass=§ spark.redis.auth=§
keytool -storepass § -keypass §
jdbc:mysql://db/x?user=bob&pass=§&ssl=true
jdbc:bigquery://host;OAuthPvtKey=§;x=1
ALTER USER bob IDENTIFIED BY §;
CREATE USER bob IDENTIFIED WITH mysql_native_password BY '§'
curl -s -u bob:§ https://host/?sig=§
mysql -h db -uroot -p§ sales && mkdir -p out
beeline -u jdbc:hive2://host -n bob \⏎  -p '§' -e x
sshpass -p § ssh host
sqlplus bob/§ @report.sql
https://hooks.slack.com/services/T0/B0/§
[{"name":"A","value":"1"},{"value":"§","name":"DB_PASSWORD"},{"value":"2","name":"B"}]
{"value": "§", "isFinal": false, "key": "fs.s3a.secret.key"}
{\"value\":\"§\",\"name\":\"DB_PASSWORD\"}
<property>⏎  <value>§</value>⏎  <name>fs.s3a.secret.key</name>⏎</property>
<name>a</name><value>1</value><name>a.password</name><value>§</value>
<property value="§" name="hibernate.connection.password"/>
- value: §⏎  name: DB_PASSWORD⏎- value: 1⏎  name: OTHER
{"secrets":{"db":"§","port":5432,"more":{"a":["§"]},"user":"bob"},"app":"etl"}
{'credentials': [{'name': 'db', 'prod': '§'}], 'app': 'etl'}
{\"apiKeys\": {\"maps\": \"§\"}, \"app\": \"etl\"}
secrets:⏎  db: §⏎  user: bob⏎  pem: |⏎    §⏎app: etl
apiVersion: v1⏎data:⏎  url: §⏎kind: Secret⏎---⏎apiVersion: v1⏎data:⏎  url: x⏎kind: ConfigMap
{"kind":"Secret","apiVersion":"v1","metadata":{"name":"db"},"data":{"url":"§"},"type":"Opaque"}
  .dockerconfigjson: §
DB_PASSWORD_FOR_USER=§ DB_PASSWORD_APP_USER=§ tokenForService=§ secret.key.of.owner=§
token_id=§ secret_id=§
b'user: "bob"\npassword: "§"\n'
{"file":"db:\n  password: |\n    §\n  user: bob\n","next":"x"}
{"file":"env:\r\n- name: DB_PASSWORD\r\n  value: §\r\n- name: A","next":"x"}
{"file":"user: bob\npassword: §","next":"x"}
{"file":"secrets:\n  db: §\nargs:\n  - --token\n  - §\n"}
""".strip().split("\n")
SPELLINGS = [spelling.replace("⏎", "\n") for spelling in SPELLINGS]

EVIDENCE = r"""
token (HDFS_DELEGATION_TOKEN token 12 for x) can't be found in cache
org.apache.hadoop.security.token.SecretManager$InvalidToken: token (token for x: HDFS_DELEGATION_TOKEN owner=x) is expired
RemoteException(org.apache.hadoop.security.token.SecretManager$InvalidToken): token 5 is expired
Failed to renew token: Kind: HDFS_DELEGATION_TOKEN, Service: 10.0.0.1:8020
Unexpected token: foo
Unrecognized token 'abc': was expecting a value
Client cannot authenticate via:[TOKEN, KERBEROS]
  client token: N/A
  at org.apache.hadoop.security.token.Token.renew(Token.java:490)
INFO DelegationTokenRenewer: Renewing 3 tokens
INFO NMTokenSecretManagerInNM: Rolling master-key for container-tokens
Priority: 0, Token: Token { kind: ContainerToken, service: 10.0.0.1:45454 }
fs.azure.sas.expiry.period=90d
INFO TokenCache: Got dt for hdfs://nn:8020
INFO AMRMTokenSecretManager: Create AMRMToken for ApplicationAttempt: appattempt_1_1_1
NoAuthWithAWSException: No AWS Credentials provided by SimpleAWSCredentialsProvider: none
Unable to load credentials: the chain is empty
GSSException: No valid credentials provided (Mechanism level: Failed to find any Kerberos tgt)
Access denied for user 'bob'@'host' (using password: YES)
FATAL: password authentication failed for user "bob"
spark.authenticate=true
spark.security.credentials.hive.enabled=false
hadoop.security.authorization=true
hadoop.security.credential.provider.path=jceks://hdfs/x.jceks
fs.s3a.aws.credentials.provider=com.example.Provider
spark.authenticate.secret.file=/etc/spark/secret
spark.redaction.regex=(?i)secret|password|token
spark.x.password=*********(redacted)
spark.x.password=${env:PASSWORD}
dfs.namenode.delegation.token.max-lifetime=604800000
idempotency_key=run-42 partition_key: dt
{"idempotency_key":"abc","max_tokens":100,"token_count":7,"next_page_token":"p2"}
SELECT token_count, tokenizer FROM t WHERE token_count = 5 AND tokenizer='bpe'
SELECT id, password, email FROM users
["password", "email", "age"]
{"prompt":"Enter password:","url":"http://h/?token="}
 |-- token: string (nullable = true)
struct<password:string,age:int>
export PWD="/data/yarn/container_1"
run --password-file /etc/pw --token --verbose
http://token-service:8080/path?size=10
http://host:8042/node/containerlogs/container_1/bob@EXAMPLE.COM/stderr
spark://CoarseGrainedScheduler@host:4000
abfss://container@store.dfs.core.windows.net/x
Basic authentication is required
Failed to read secret: Permission denied
Failed to get token: java.io.IOException: Connection refused
ExpiredToken: The provided token has expired.
Unrecognized token 'a1b2c3d4': was expecting a value
Sending token application_1700000000000_0001 to worker-7.example
Renewing token [worker-7:8020] with token lifetime 86400000ms
ReadSchema: struct<token:bigint,secret:array<int>,age:int>
 |-- cookie: string (nullable = true)
Sort [token token_rank#12L ASC]
SELECT 1 FROM a JOIN b ON a.cookie = b.cookie AND a.token = b.token
SELECT CUSTOMER_KEY FROM t WHERE ORDER_KEY='9f86d081884c7d659a2f'
    password = os.environ["DB_PASSWORD"]
    token = get_token()
GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/etl.json
spark.kerberos.renewal.credentials=keytab
beeline -u jdbc:hive2://host:10000 -n bob && mkdir -p out
docker run -u spark:spark -p 4040:4040 image
SELECT 1 FROM t WHERE token_id = 5 AND eos_token_id=50256
token_ids = [101, 2023, 102]
token_count_for_user=7
{"auth":"KERBEROS","a":{"auth":"Kerberos"},"b":{"auth":"OAuth2"}}
https://app.example/error?code=404&next=a?code=RESOURCE_DOES_NOT_EXIST
{"valueFrom":{"secretKeyRef":{"name":"db","key":"password"}},"imagePullSecrets":[{"name":"hub"}]}
{"secret":{"secretName":"db","defaultMode":420},"tokens":{"input":5}}
[{"name":"a","value":"1"},{"name":"password","type":"string"}]
""".strip().split("\n")  # noqa: E501


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_only_the_secret_is_masked(spelling):
    assert MASKER.text(spelling.replace("§", VALUE)) == spelling.replace("§", "***")


@pytest.mark.parametrize("line", EVIDENCE)
def test_evidence_stays_readable(line):
    assert MASKER.text(line) == line


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ('password="two words" x', 'password="***" x'),
        (r'password="a\"b c" x', 'password="***" x'),
        ("password='it''s here' x", "password='***' x"),
        ('password="never closed\nnext', 'password="***\nnext'),
        ("password: correct horse battery\r\nuser: bob", "password: ***\r\nuser: bob"),
        ("--conf 'spark.x.password=two words' app.py", "--conf 'spark.x.password=***' app.py"),
        ("password=a,b;c&d)e'f x", "password=*** x"),
        ("password={a;b=c d};x=1", "password=***;x=1"),
        ('password=token="a b" x', 'password=***" x'),
        ("a.secret=one b.secret='t w o' --token three", "a.secret=*** b.secret='***' --token ***"),
        ("https://bob:p@ss:w0rd@host/x", "https://bob:***@host/x"),
        ("s3a://id:ab/cd+ef@bucket/x", "s3a://id:***@bucket/x"),
        ('Set-Cookie: hadoop.auth="u=bob&s=abc="; Path=/\nnext', "Set-Cookie: ***\nnext"),
        ("Authorization: Basic Ym9iOnB3", "Authorization: ***"),
        ("spark.x.header.Authorization=Bearer letters", "spark.x.header.Authorization=***"),
        ("  - password: two words", "  - password: ***"),
        ("if not token:\n    raise", "if not token:\n    raise"),
        ("password:\n  minimum: 8", "password:\n  minimum: 8"),
        ("up and spark.app.secret=top.secret", "up and spark.app.secret=***"),
        ("password=keytab", "password=***"),
        ("Could not get password: letmein for x", "Could not get password: *** for x"),
        (r'"a: 1\npassword: two words\nb: 2"', r'"a: 1\npassword: ***\nb: 2"'),
        (f"https://f.example/run?code={VALUE * 3}==&a=1", "https://f.example/run?code=***&a=1"),
        ("app.secret = top.secret", "app.secret = ***"),
        ('password = """!a b"""', 'password = """***"""'),
        (f"sent sparkmcp_{VALUE * 3} and hf_{VALUE * 3}", "sent *** and ***"),
        ("id AKIA" + "IOSFODNN7EXAMPLE is wrong", "id *** is wrong"),
        ("密码 password=秘密 完 \ud800", "密码 password=*** 完 \ud800"),
    ],
)
def test_awkward_values_are_masked_whole(text, masked):
    assert MASKER.text(text) == masked


@pytest.mark.parametrize("text", [line for line in SPELLINGS + EVIDENCE if "BEGIN" not in line])
def test_the_json_of_masked_text_survives_masking(text):
    masked = MASKER.text(text.replace("§", VALUE))
    assert json.loads(MASKER.text(json.dumps([f"{masked}\nnext", 1])))[0].endswith("\nnext")


@pytest.mark.parametrize("user", ["bob", "root", "admin", "oauth2accesstoken"])
def test_a_docker_login_is_masked_in_text_and_in_data(user):
    def config(auth):
        return {"auths": {"registry.example": {"auth": auth}}}

    login = config(b64encode(f"{user}:{VALUE}".encode()).decode())
    assert MASKER.text(json.dumps(login)) == json.dumps(config("***"))
    assert MASKER.data([login]) == [config("***")]


def test_a_json_log_line_shelters_no_spelling():
    for spelling in SPELLINGS:
        line = json.dumps({"msg": f"Read:\n{spelling}\nDone", "level": "INFO"}, ensure_ascii=False)
        masked = MASKER.text(line.replace("§", VALUE))
        assert VALUE not in masked
        assert json.loads(masked)["level"] == "INFO"


def test_overlapping_configured_values_are_both_masked():
    assert Masker(["abcdefgh", "efghijkl"]).text("1 abcdefghijkl 2") == "1 *** 2"


def test_a_configured_value_does_not_hide_a_name():
    assert Masker(["password"]).text(f"password={VALUE}") == "***=***"


def test_a_short_configured_value_is_masked_only_where_it_stands_alone():
    assert Masker(["pw", "", " ", "***"]).text("pw, upward") == "***, upward"


def test_a_line_of_a_configured_key_is_masked_alone():
    masker = Masker(["first-line-of-the-key\nsecond-line-of-the-key\n"])
    assert masker.text("bad: second-line-of-the-key") == "bad: ***"


@given(st.text(min_size=6).filter(lambda s: s == s.strip() and "*" not in s and s.isprintable()))
def test_a_configured_value_is_masked_in_each_encoding(secret):
    masker = Masker([secret])
    encoded = b64encode(secret.encode()).decode().rstrip("=")
    for form in secret, quote(secret), quote_plus(secret), json.dumps(secret)[1:-1], encoded:
        assert masker.text(f"\n{form}\n") == "\n***\n"
        assert not masker.is_clean(orjson.dumps([form]))


@given(st.lists(st.sampled_from(SPELLINGS + EVIDENCE), max_size=8), st.sampled_from(["\n", "\r\n"]))
def test_neighbouring_lines_never_shelter_a_secret(lines, newline):
    assert VALUE not in MASKER.text(newline.join(lines).replace("§", VALUE))


FRAGMENTS = st.sampled_from(
    [
        *("password", "token", "--secret", "a.secret", "Cookie", "Bearer ", "<password>", "</"),
        *("</name><value>", "http://", "?sig=", "-----BEGIN PRIVATE KEY-----", '\\"', "&quot;"),
        *(" --arg ", "curl ", " -u ", "mysql ", " -p", " is ", "- ", "value", "export A_KEY="),
        *("secrets", '":{"', "\\n", "name", "kind: Secret", "data"),
        *(VALUE, "x", "c0nf igured", "é", "***", "true", *"=:,;&@/\\\"'()[]{}| \t\n\r"),
    ]
)


@settings(max_examples=1500)
@given(st.lists(FRAGMENTS, max_size=25).map("".join))
@example("password=c0nf igured'x y")
def test_masking_is_idempotent_keeps_lines_and_is_announced(text):
    masker = CONFIGURED
    masked = masker.text(text)
    assert masker.text(masked) == masked
    assert [c for c in masked if c in "\r\n"] == [c for c in text if c in "\r\n"]
    assert "c0nf igured" not in masked
    assert masked == text or not masker.is_clean(orjson.dumps(text))


CONFIGURED = Masker(["c0nf igured"])
