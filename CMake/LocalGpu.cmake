# Limits the CUDA code to the GPUs of this machine, and leaves it out if there are none. The demo's
# preset includes this before Cuda.cmake.
include(CheckLanguage)

block(PROPAGATE CMAKE_CUDA_ARCHITECTURES EDDYLINE_USE_CUDA EDDYLINE_WHY_NO_CUDA)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE gpus RESULT_VARIABLE failed ERROR_QUIET)
  string(REPLACE "." "" gpus "${gpus}")
  string(REGEX MATCHALL "[0-9]+" gpus "${gpus}")
  if(failed OR NOT gpus)
    set(EDDYLINE_USE_CUDA OFF)
    set(EDDYLINE_WHY_NO_CUDA "no NVIDIA GPU was found on this machine")
  else()
    check_language(CUDA)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
    # For a GPU that this nvcc does not know, the usual choice stands, whose PTX may still run.
    set(all_known ON)
    foreach(gpu IN LISTS gpus)
      if(NOT known MATCHES "sm_${gpu}\n")
        set(all_known OFF)
      endif()
    endforeach()
    if(all_known)
      list(REMOVE_DUPLICATES gpus)
      list(TRANSFORM gpus APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
    endif()
  endif()
endblock()
