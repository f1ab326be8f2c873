# shellcheck shell=bash
# The peer: a PostgreSQL cluster of its own in the scratch folder, reached through a Unix socket.

postgres_bin=/usr/lib/postgresql/15/bin
postgres_dir=${scratch:?}/postgres

# PostgreSQL will not run as root.
as_owner() {
  if ((EUID == 0)); then env --chdir=/ runuser --user postgres -- "$@"; else "$@"; fi
}

sql() {
  "$postgres_bin/psql" --no-psqlrc --set ON_ERROR_STOP=1 --host "$postgres_dir" --port 5432 --username bench postgres
}

stop_postgres() {
  if [[ -f $postgres_dir/postmaster.pid ]]; then
    as_owner "$postgres_bin/pg_ctl" stop --silent --pgdata "$postgres_dir" --mode immediate
  fi
  rm -rf "$postgres_dir"
}

# Commits are durable, as Vitrine's are. Memory is ample, and no checkpoint falls within a run.
start_postgres() {
  mkdir --mode 700 "$postgres_dir"
  if ((EUID == 0)); then chmod 711 "$scratch" && chown postgres "$postgres_dir"; fi
  as_owner "$postgres_bin/initdb" --username bench --auth trust --encoding UTF8 --locale C "$postgres_dir" >/dev/null
  cat >>"$postgres_dir/postgresql.conf" <<CONF
listen_addresses = ''
port = 5432
unix_socket_directories = '$postgres_dir'
fsync = on
synchronous_commit = on
shared_buffers = 2GB
temp_buffers = 1GB
work_mem = 256MB
maintenance_work_mem = 512MB
gin_pending_list_limit = 64MB
wal_buffers = 64MB
max_wal_size = 16GB
checkpoint_timeout = 1h
jit = off
CONF
  as_owner "$postgres_bin/pg_ctl" start --silent --pgdata "$postgres_dir" --log "$postgres_dir/log"
  sql >/dev/null <<'SQL'
CREATE TABLE products (id text PRIMARY KEY, product jsonb NOT NULL);
CREATE INDEX ON products USING gin (to_tsvector('simple', product ->> 'title'));
SQL
}

# upsert COLUMNS: prints the statement that writes the rows that differ.
upsert() {
  local product="jsonb_object('{$1}'::text[], ARRAY[$1])"
  case ${BENCH_UPSERT:-insert} in
    insert) echo "INSERT INTO products SELECT id, $product FROM staging ON CONFLICT (id)
      DO UPDATE SET product = excluded.product WHERE products.product IS DISTINCT FROM excluded.product" ;;
    merge) echo "MERGE INTO products USING (SELECT id, $product AS product FROM staging) AS fed ON products.id = fed.id
      WHEN MATCHED AND products.product <> fed.product THEN UPDATE SET product = fed.product
      WHEN NOT MATCHED THEN INSERT VALUES (fed.id, fed.product)" ;;
    *) die "Set BENCH_UPSERT to insert or merge" ;;
  esac
}

load_postgres() {
  local columns statement
  read -r columns <"$1"
  statement=$(upsert "$columns")
  sql <<SQL
BEGIN;
CREATE TEMP TABLE staging (${columns//,/ text, } text) ON COMMIT DROP;
\copy staging FROM '$1' WITH (FORMAT csv, HEADER)
$statement;
COMMIT;
SQL
}

# time_postgres NAME FILE WRITTEN: records seconds, and fails if another number of rows was written.
time_postgres() {
  timed "$1" load_postgres "$2" >"$scratch/psql.out"
  grep -qxE "(INSERT 0|MERGE) $3" "$scratch/psql.out" ||
    die "$1: expected $3 rows written, but got $(<"$scratch/psql.out")"
}
