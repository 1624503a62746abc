# libmoondog_cuda.so: the GPU kernels, which the runtime loads when a GPU is first asked for.
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90) # each as machine code and as PTX
endif()
enable_language(CUDA)

add_library(moondog_cuda MODULE ${PROJECT_SOURCE_DIR}/cuda/backend.cu)
set_target_properties(moondog_cuda PROPERTIES
  CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static)
target_include_directories(moondog_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(moondog_cuda PRIVATE MD_VERSION="${PROJECT_VERSION}")
target_compile_options(moondog_cuda PRIVATE
  --fmad=false # to round as the CPU does
  -lineinfo -Xcompiler=-Wall,-Wextra $<$<BOOL:${MOONDOG_WERROR}>:--Werror=all-warnings>)
