#!/usr/bin/env python3
"""Prints soden's decision on a phone number. Usage: SODEN_URL=... SODEN_TOKEN=... check.py PHONE"""

import json
import os
import sys
import urllib.error
import urllib.request


def decide(person: dict[str, str]) -> tuple[str, list[str]]:
    request = urllib.request.Request(
        os.environ["SODEN_URL"] + "/v1/check",
        data=json.dumps(person).encode(),
        headers={"Authorization": "Bearer " + os.environ["SODEN_TOKEN"]},
    )
    try:
        with urllib.request.urlopen(request, timeout=2) as reply:
            answer = json.load(reply)
    except urllib.error.HTTPError as refusal:  # No answer is never a reason to allow.
        return "review", [refusal.read().decode()]
    except OSError as failure:
        return "review", [str(failure)]
    return answer["decision"], answer["reasons"]


decision, reasons = decide({"phone": sys.argv[1]})
print(decision, *reasons, sep="\n")
