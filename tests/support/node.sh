# shellcheck shell=bash
# Runs one node at a time for a script, and calls it. The script sets `build_dir`, and calls stop_node on exit.

node_pid=
node_url=
node_data=

die() {
  echo "$*" >&2
  exit 1
}

port_is_taken() {
  grep -qsE "$(printf ':%04X 0+:0000 0A' "$1")" /proc/net/tcp /proc/net/tcp6
}

# start_node DATA_DIR PORT: returns once the node is ready. Its log is DATA_DIR.log.
start_node() {
  node_data=$1
  node_url=http://127.0.0.1:$2
  env -u VITRINE_API_KEY "${build_dir:?}/vitrine" serve --data "$1" --listen "127.0.0.1:$2" >"$1.log" 2>&1 &
  node_pid=$!
  for _ in {1..600}; do
    kill -0 "$node_pid" 2>/dev/null || break
    curl --silent --fail --noproxy '*' --output /dev/null "$node_url/readyz" && return
    sleep 0.1
  done
  die "The node did not become ready: $(cat "$1.log")"
}

stop_node() {
  [[ -n $node_pid ]] || return 0
  kill "$node_pid" 2>/dev/null || true
  wait "$node_pid" || true
  node_pid=
}

# call METHOD PATH [CURL_OPTION...]: prints the answer. An error goes to standard error, and fails.
call() {
  local answer
  answer=$(curl --silent --show-error --fail-with-body --noproxy '*' --request "$1" "$node_url$2" "${@:3}" \
    --header @<(echo "Authorization: Bearer $(<"$node_data/admin.key")")) || die "$1 $2 failed: $answer"
  echo "$answer"
}

# put PATH JSON
put() {
  call PUT "$1" --json "$2" >/dev/null
}

# run_feed CATALOG FEED FILE: prints the finished run.
run_feed() {
  call POST "/v1/catalogs/$1/feeds/$2/runs?wait=true" --upload-file "$3"
}
