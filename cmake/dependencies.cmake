# Every library comes from Debian 12. `./dev` lists the packages.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
# Like jemalloc, it is called many times for each row, and is faster linked in.
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf 3.21 REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json url)
find_package(OpenSSL 3 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(LibXml2 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(CURL REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

foreach(module IN ITEMS gumbo libxxhash libzstd re2 tomlplusplus)
  pkg_check_modules(${module} REQUIRED IMPORTED_TARGET ${module})
endforeach()

# Found by file: they ship no usable CMake or pkg-config file, or none for their static form.
find_library(JEMALLOC libjemalloc_pic.a REQUIRED)
find_library(CAF_CORE caf_core REQUIRED)
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)

# Static, because the shared library reaches its thread-local counters through a call on every key comparison.
find_library(ROCKSDB_ARCHIVE librocksdb.a REQUIRED)
set(ROCKSDB ${ROCKSDB_ARCHIVE} snappy gflags lz4 zstd bz2 z)
