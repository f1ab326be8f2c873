#!/usr/bin/env bash
# Starts a node, loads the example shop and waits for Ctrl-C. `./dev demo` builds first, then runs this.
set -euo pipefail
shopt -s inherit_errexit

build_dir=$1
port=${VITRINE_PORT:-8080}
source tests/support/node.sh

# load FEED KIND FILE
load() {
  local run
  put "/v1/catalogs/shop/feeds/$1" "{\"kind\": \"$2\"}"
  run=$(run_feed shop "$1" "$3")
  echo "$3, as the $2 feed \"$1\":"
  jq -r '"  \(.state): \(.rows) rows, \(.created) created, \(.updated) updated, \(.rejected) rejected, \(.unmatched) unmatched",
    (.issues[] | "  \(.severity) \(.code) (\(.count)), line \(.examples[0].line): \(.examples[0].message)"), ""' <<<"$run"
  [[ $(jq -r .state <<<"$run") == succeeded ]] || die "$run"
}

! port_is_taken "$port" || die "Port $port is in use. Choose another: VITRINE_PORT=$((port + 1)) ./dev demo"
trap stop_node EXIT
trap 'exit 0' INT TERM
start_node "$(mktemp --directory "$(realpath "$build_dir")/demo-XXXX")" "$port"

echo
put /v1/catalogs/shop '{"currency": "EUR"}'
load main primary examples/shop.csv
load studio supplemental examples/studio.xml
call GET /v1/catalogs/shop | jq -r '"The catalog \"shop\" has \(.products) products, \(.eligible) of them eligible."'

cat <<TEXT

The node is at $node_url, with its log in $node_data.log. In another terminal, try:

  cd ${PWD@Q}
  shop() { curl -s -H "Authorization: Bearer \$(cat ${node_data@Q}/admin.key)" "$node_url/v1/catalogs/shop\$@"; }

  # A merged product. Its masks say which feed gave each field.
  shop /products/LH-1001 | jq

  # What cannot be shown, and why.
  shop '/products?eligible=false' | jq '.products[] | {id: .product.id, issues}'

  # Change one price without a file.
  shop '/feeds/main/products/LH-1001?update_mask=price' -X PATCH --json '{"price": {"amount": "79.00", "currency": "EUR"}}' | jq

  # Send the file again: it puts that price back, and leaves the other products untouched.
  shop '/feeds/main/runs?wait=true' -X POST -T examples/shop.csv | jq

  # The eligible, merged catalog as a Google feed.
  shop '/export?format=rss' | head -40

Ctrl-C stops the node.
TEXT
wait "$node_pid"
