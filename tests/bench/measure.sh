# shellcheck shell=bash
# What the benchmarks share: a scratch folder, generated feeds, timed runs and their medians.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

build_dir=$1
rounds=${BENCH_ROUNDS:-3}
source tests/support/node.sh

# Not /tmp, which may be in memory, where a sync costs nothing.
scratch=$(mktemp --directory "${BENCH_DIR:-/var/tmp}/vitrine-bench-XXXXXX")
trap clean_up EXIT
trap 'exit 130' INT TERM

remove_scratch() {
  stop_node
  rm -rf "$scratch"
}

make_feed() {
  "$build_dir/tests/bench/make_feed" "$@"
}

# calculate EXPRESSION
calculate() {
  awk "BEGIN { printf \"%.6f\", $1 }"
}

# record NAME VALUE
record() {
  echo "$2" >>"$scratch/$1.samples"
}

# median NAME
median() {
  jq --slurp 'sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2' "$scratch/$1.samples"
}

# timed NAME COMMAND...: records the seconds that it takes, once earlier writes are out of its way.
timed() {
  sync --file-system "$scratch"
  local began=$EPOCHREALTIME
  "${@:2}"
  record "$1" "$(calculate "$EPOCHREALTIME - $began")"
}

# Replaces any running node with a new one that has an empty catalog and a primary feed.
fresh_node() {
  local port=18080
  stop_node
  rm -rf "$scratch/node"
  while port_is_taken $port; do port=$((port + 1)); done
  start_node "$scratch/node" $port
  put /v1/catalogs/bench '{}'
  put /v1/catalogs/bench/feeds/main '{"kind": "primary"}'
}

node_cpu_seconds() {
  awk -v hz="$(getconf CLK_TCK)" '{ print ($14 + $15) / hz }' "/proc/$node_pid/stat"
}

node_peak_bytes() {
  awk '/^VmHWM/ { printf "%.0f", $2 * 1024 }' "/proc/$node_pid/status"
}

# time_run NAME FILE CREATED UPDATED UNCHANGED: records seconds and CPU, and fails on any other counts.
time_run() {
  local cpu_before
  cpu_before=$(node_cpu_seconds)
  timed "$1" run_feed bench main "$2" >"$scratch/run.json"
  record "$1.cpu" "$(calculate "$(node_cpu_seconds) - $cpu_before")"
  jq --exit-status "[.state, .created, .updated, .unchanged, .rejected, .removed] == [\"succeeded\", $3, $4, $5, 0, 0]" \
    "$scratch/run.json" >/dev/null ||
    die "$1: expected $3 created, $4 updated and $5 unchanged, but got $(<"$scratch/run.json")"
}

describe_machine() {
  echo "$(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2), client included. Median of $rounds."
}
