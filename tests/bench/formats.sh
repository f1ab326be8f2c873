#!/usr/bin/env bash
# A first load of each format, and an export of each, over HTTP. Run it as `./dev bench formats`.
source tests/bench/measure.sh

sizes=${BENCH_ROWS:-1000 1000000}
# CSV always comes first: the others are compared with it.
load_formats="csv ${BENCH_FORMATS-tsv rss json jsonl csv.gz xlsx}"
export_formats=${BENCH_EXPORTS-csv rss jsonl}

clean_up() {
  remove_scratch
}

print_row() {
  printf '%-14s %10s %10s %10s %18s\n' "$@"
}

# report LABEL NAME ROWS FILE: the first row of a group sets `base_speed` for the rest.
report() {
  local seconds megabytes speed
  seconds=$(median "$2")
  megabytes=$(calculate "$(stat --format %s "$4") / 1e6")
  speed=$(calculate "$megabytes / $seconds")
  : "${base_speed:=$speed}"
  printf '%-14s %10.1f %10.0f %10.1f %18.2f\n' "$1" "$megabytes" "$(calculate "$3 / $seconds")" "$speed" \
    "$(calculate "$speed / $base_speed")"
}

# measure_load ROWS FORMAT
measure_load() {
  local file=$scratch/feed.$2 pack=cat
  [[ $2 != *.gz ]] || pack=gzip
  make_feed --rows "$1" --format "${2%.gz}" | $pack >"$file"
  for ((round = 0; round < rounds; round++)); do
    fresh_node
    time_run "load.$1.$2" "$file" "$1" 0 0
  done
  report "load $2" "load.$1.$2" "$1" "$file"
  rm "$file"
}

# measure_export ROWS FORMAT: exports what the last load left in the node.
measure_export() {
  local file=$scratch/export eligible found
  eligible=$(call GET /v1/catalogs/bench | jq .eligible)
  for ((round = 0; round < rounds; round++)); do
    rm -f "$file"
    timed "export.$1.$2" call GET "/v1/catalogs/bench/export?format=$2" --output "$file" >/dev/null
    found=$(grep --only-matching --fixed-strings www.shop.example "$file" | wc -l)
    ((found == eligible)) || die "The $2 export links to $found products, not $eligible"
  done
  report "export $2" "export.$1.$2" "$eligible" "$file"
}

for rows in $sizes; do
  printf '\n%s rows. %s\n' "$rows" "$(describe_machine)"
  print_row '' 'file MB' rows/s MB/s 'MB/s against CSV'
  base_speed=
  for format in $load_formats; do measure_load "$rows" "$format"; done
  base_speed=
  for format in $export_formats; do measure_export "$rows" "$format"; done
done
