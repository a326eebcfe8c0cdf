add_executable(gpu-benchmark ${CMAKE_CURRENT_LIST_DIR}/gpu_benchmark.cpp)
target_link_libraries(gpu-benchmark PRIVATE gridscope_render)
