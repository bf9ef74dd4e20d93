cmake_minimum_required(VERSION 3.20)
project(installed C CXX)
find_package(hetc 0.1 REQUIRED)
file(WRITE "${CMAKE_BINARY_DIR}/toolchain_file" "${hetc_TOOLCHAIN_FILE}")

add_executable(devices devices.c)
target_link_libraries(devices hetc::runtime)

add_library(probe MODULE plugin.cc)
target_link_libraries(probe hetc::plugin_api)
