# Each tests/c/NAME_test.c is a cmocka program, and each tests/spec/NAME_spec.lua a busted run.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB c_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/c/*_test.c)
foreach(source ${c_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  moondog_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE moondog_host PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77) # ALL_SKIPPED of tests/c/skips.h
endforeach()

file(GLOB specs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/spec/*_spec.lua)
foreach(spec ${specs})
  get_filename_component(name ${spec} NAME_WE)
  add_test(NAME ${name} COMMAND moondog_program tests/busted.lua ${spec} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# The longest start first.
set_tests_properties(allocation_test hostile_spec run_resume_spec properties_spec PROPERTIES COST 100)

# The GPU library's own source over a stand-in for the CUDA runtime, for tests/spec/cuda_spec.lua.
enable_language(CXX)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/tests/backend.cpp CONTENT "#include \"cuda/backend.cu\"\n")
add_library(cuda_stand_in MODULE ${PROJECT_BINARY_DIR}/tests/backend.cpp ${PROJECT_SOURCE_DIR}/tests/cuda/stand_in.cpp)
moondog_configure(cuda_stand_in)
set_target_properties(cuda_stand_in PROPERTIES CXX_STANDARD 17 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/tests/cuda)
target_compile_options(cuda_stand_in PRIVATE -Wno-unknown-pragmas)

if(MOONDOG_CUDA AND NOT TARGET moondog_cuda)
  add_test(NAME cuda_library COMMAND scripts/skips --add "compiling cuda/ with nvcc" "library: the CUDA toolkit"
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
