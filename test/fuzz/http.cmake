target_sources(fuzz_http PRIVATE "${PROJECT_SOURCE_DIR}/examples/file_server/http.c")
