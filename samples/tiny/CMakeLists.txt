cmake_minimum_required(VERSION 3.24)
project(tiny LANGUAGES C)

if(NOT TARGET spvt::spvt)
  find_package(spvt REQUIRED)
endif()
find_package(SPIRV-Headers REQUIRED) # for the names of opcodes and enumerants

add_executable(tiny compiler.c kernel.c lexer.c main.c)
target_link_libraries(tiny PRIVATE spvt::spvt SPIRV-Headers::SPIRV-Headers)
