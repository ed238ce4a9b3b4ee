"""Uses a node through redis-py. The argument is the path of its resp.sock."""

import json
import sys

import redis


def use(client, phone):
    passing, absent = "0913999998", "0913999999"
    assert client.ping()
    assert client.sadd("black:list", phone, passing) == 2
    assert client.sismember("phone", "+84" + phone[1:])
    assert client.smismember("phone", [absent, phone]) == [0, 1]
    assert client.bf().exists("phone", phone)
    assert client.bf().mexists("phone", absent, phone) == [0, 1]

    for transaction in (True, False):
        pipeline = client.pipeline(transaction=transaction)
        pipeline.sadd("phone", passing).srem("phone", passing)
        assert pipeline.sismember("phone", passing).execute()[1:] == [1, 0]

    answer = json.loads(client.execute_command("SODEN.CHECK", "phone", phone))
    assert answer["matches"][0]["lender"] == "lender1"
    try:
        client.sismember("phone", "0913xxx746")
    except redis.ResponseError:
        return
    raise AssertionError("a masked number was answered")


use(redis.Redis(unix_socket_path=sys.argv[1], password="old"), "0913000001")
if redis.VERSION >= (5,):
    options = {}
    if redis.VERSION >= (7,):
        # In RESP3 it asks for notices that it cannot take on a Unix socket, whatever the server.
        options["maint_notifications_config"] = redis.maint_notifications.MaintNotificationsConfig(enabled=False)
    use(redis.from_url(f"unix://{sys.argv[1]}", protocol=3, **options), "0913000002")
