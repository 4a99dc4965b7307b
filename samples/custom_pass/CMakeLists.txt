cmake_minimum_required(VERSION 3.24)
project(custom_pass LANGUAGES C)

# Either spvt is part of this build, through add_subdirectory or FetchContent, or it is installed.
if(NOT TARGET spvt::spvt)
  find_package(spvt REQUIRED)
endif()

add_executable(custom_pass custom_pass.c)
target_link_libraries(custom_pass PRIVATE spvt::spvt)
