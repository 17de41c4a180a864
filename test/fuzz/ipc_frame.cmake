target_sources(fuzz_ipc_frame PRIVATE "${PROJECT_SOURCE_DIR}/src/win/pipe/frame.c")
target_include_directories(fuzz_ipc_frame PRIVATE "${PROJECT_SOURCE_DIR}/src/win/pipe")
