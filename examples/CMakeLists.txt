# Builds both hosts against an installed moondog, or with -DMOONDOG_GIT=URL against one that it fetches.
cmake_minimum_required(VERSION 3.18)
project(moondog_examples LANGUAGES C CXX)

if(MOONDOG_GIT)
  set(MOONDOG_GIT_TAG main CACHE STRING "The branch, tag or commit of moondog to fetch")
  include(FetchContent)
  FetchContent_Declare(moondog GIT_REPOSITORY ${MOONDOG_GIT} GIT_TAG ${MOONDOG_GIT_TAG})
  FetchContent_MakeAvailable(moondog)
else()
  find_package(moondog 0.1 REQUIRED)
endif()

add_executable(c_host c/host.c)
target_link_libraries(c_host PRIVATE moondog::moondog)

add_executable(cpp_host cpp/host.cpp)
target_compile_features(cpp_host PRIVATE cxx_std_17)
target_link_libraries(cpp_host PRIVATE moondog::static)
