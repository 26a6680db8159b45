"""Masking speed on logs, and that it stays linear on the texts that trouble such patterns."""

import time

import orjson

from appliance.masking import Masker

LINE = (
    "25/01/02 10:00:00 INFO TaskSetManager: Finished task 17.0 in stage 3.0 (TID 417) in 812 ms "
    "on worker-7.example (executor 12) (18/200), see http://worker-7.example:8042/node\n"
)
SECRET_LINES = (
    "\tat org.apache.hadoop.security.token.Token.renew(Token.java:490)\n"
    "Connecting to jdbc:postgresql://db/x?user=etl&password=abcdef123\n"
)
REPEATED = [
    *("password", "password=", 'password="', "token ", "token: ", "a://b:c", "a://b:c/ "),
    *("Cookie:", "<password>", "secret</name><value>", "password={", "?sig=", "eyJ", "aaaaaa"),
    *("pwd=)))))))))", "token[", 'token":["a","', "curl -u ", "mysql -p'", "--token\n"),
    *('"secrets":{', '"apiVersion":"v1","kind":"Secret","data":{', "secrets:\n ", 'token:\\n\\"'),
    *('"value":"a","name":"token",', '"a\\ntoken: b",'),
]


def seconds(action, text):
    start = time.perf_counter()
    action(text)
    return time.perf_counter() - start


async def run(bench):
    masker = Masker(["aaaaaaaa", *(f"configured-{number}-value" for number in range(50))])
    plain, mixed = LINE * 100_000, (LINE * 200 + SECRET_LINES) * 500
    for name, action, text, at_least in [
        ("Masking a log with no secret", masker.text, plain, 150),
        ("Masking a log with a secret every 200 lines", masker.text, mixed, 50),
        ("Finding a result clean", masker.is_clean, orjson.dumps(plain), 150),
    ]:
        best = min(seconds(action, text) for _ in range(3))
        bench.record(name, len(text) / 1e6 / best, "MB/s", at_least=at_least)
    growth = max(
        seconds(masker.text, unit * 40_000) / seconds(masker.text, unit * 4_000)
        for unit in REPEATED
    )
    bench.record("Masking time for ten times the worst text", growth, "x", at_most=30)
