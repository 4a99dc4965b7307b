cmake_minimum_required(VERSION 3.24)
project(kernel_to_shader LANGUAGES C)

if(NOT TARGET spvt::spvt)
  find_package(spvt REQUIRED)
endif()

add_executable(kernel_to_shader kernel_to_shader.c)
target_link_libraries(kernel_to_shader PRIVATE spvt::spvt)
