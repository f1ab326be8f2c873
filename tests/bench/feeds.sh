#!/usr/bin/env bash
# Feed runs over HTTP beside PostgreSQL, then one large feed. Run it as `./dev bench feeds`.
source tests/bench/measure.sh
source tests/bench/postgres.sh

rows=${BENCH_ROWS:-500000}
large_rows=${BENCH_LARGE_ROWS:-5000000}
sides=${BENCH_SIDES:-postgres vitrine}
changed=$(((rows + 99) / 100))

clean_up() {
  stop_postgres
  remove_scratch
}

postgres_round() {
  start_postgres
  time_postgres postgres.first "$scratch/feed.csv" "$rows"
  time_postgres postgres.again "$scratch/feed.csv" 0
  time_postgres postgres.changed "$scratch/changed.csv" "$changed"
  stop_postgres
}

vitrine_round() {
  fresh_node
  time_run vitrine.first "$scratch/feed.csv" "$rows" 0 0
  time_run vitrine.again "$scratch/feed.csv" 0 0 "$rows"
  time_run vitrine.changed "$scratch/changed.csv" 0 "$changed" $((rows - changed))
  stop_node
}

# report STEP LABEL
report() {
  local ours=- theirs=- ratio=- cpu=-
  [[ $sides != *postgres* ]] || printf -v theirs %.0f "$(calculate "$rows / $(median "postgres.$1")")"
  if [[ $sides == *vitrine* ]]; then
    printf -v ours %.0f "$(calculate "$rows / $(median "vitrine.$1")")"
    printf -v cpu '%.1f us' "$(calculate "$(median "vitrine.$1.cpu") * 1e6 / $rows")"
    [[ $theirs == - ]] || printf -v ratio %.2fx "$(calculate "$ours / $theirs")"
  fi
  print_row "$2" "$ours" "$theirs" "$ratio" "$cpu"
}

print_row() {
  printf '%-24s %15s %18s %7s %16s\n' "$@"
}

measure_large_feed() {
  make_feed --rows "$large_rows" >"$scratch/feed.csv"
  fresh_node
  time_run large "$scratch/feed.csv" "$large_rows" 0 0
  local rate
  rate=$(calculate "$large_rows / $(median large)")
  printf '\n%d rows, one run: %.0f rows/s, %.0f%% of the %d-row rate, peak resident memory %.0f MB\n' \
    "$large_rows" "$rate" "$(calculate "100 * $rate * $(median vitrine.first) / $rows")" "$rows" \
    "$(calculate "$(node_peak_bytes) / 1e6")"
}

make_feed --rows "$rows" >"$scratch/feed.csv"
make_feed --rows "$rows" --order 2 --changed_percent 1 >"$scratch/changed.csv"
for ((round = 1; round <= rounds; round++)); do
  for side in $sides; do
    echo "Round $round of $rounds: $side" >&2
    "${side}_round"
  done
done

echo
echo "$rows CSV rows of $(($(stat --format %s "$scratch/feed.csv") / rows)) bytes. $(describe_machine)"
print_row '' 'Vitrine rows/s' 'PostgreSQL rows/s' ratio 'Vitrine CPU/row'
report first 'first load'
report again 'the same file again'
report changed 'reshuffled, 1% changed'
if ((large_rows > 0)) && [[ $sides == *vitrine* ]]; then measure_large_feed; fi
