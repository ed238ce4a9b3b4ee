#!/bin/sh
# Prints soden's answer for a phone number. Usage: SODEN_URL=... SODEN_TOKEN=... check.sh PHONE
# On the node's own machine, `curl --unix-socket DIR/soden.sock http://soden/v1/check` needs no token.
curl --silent --show-error --fail-with-body --max-time 2 "$SODEN_URL/v1/check" \
  --header "Authorization: Bearer $SODEN_TOKEN" --data "{\"phone\": \"$1\"}"
