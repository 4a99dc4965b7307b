cmake_minimum_required(VERSION 3.24)
project(loop_passes LANGUAGES C)

# Either spvt is part of this build, through add_subdirectory or FetchContent, or it is installed.
if(NOT TARGET spvt::spvt)
  find_package(spvt REQUIRED)
endif()

add_executable(loop_passes main.c hoist.c peel.c)
target_link_libraries(loop_passes PRIVATE spvt::spvt)
