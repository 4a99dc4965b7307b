add_library(exercise OBJECT exercise.c)
target_link_libraries(exercise PUBLIC spvt)

add_executable(replay replay.c)
target_link_libraries(replay PRIVATE exercise Threads::Threads)
target_link_options(replay PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free)

# Every build compiles the targets. Only run.sh links them, which needs clang's libFuzzer.
option(SPVT_BUILD_FUZZERS "Link the libFuzzer targets" OFF)
foreach(form binary text)
  if(SPVT_BUILD_FUZZERS)
    add_executable(fuzz_${form} ${form}.c)
    target_link_options(fuzz_${form} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${form} OBJECT ${form}.c)
  endif()
  target_link_libraries(fuzz_${form} PRIVATE exercise)
endforeach()
