add_library(gridscope_options INTERFACE)
target_include_directories(gridscope_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(gridscope_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers $<$<BOOL:${GRIDSCOPE_WERROR}>:-Werror>)
if(CMAKE_UNITY_BUILD)
  # GCC takes each file of a unity build for a header, and warns of its file-local types.
  target_compile_options(gridscope_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
target_link_libraries(gridscope_options INTERFACE fmt::fmt Threads::Threads)

# The library gridscope_NAME, from the .cpp files of the current folder.
function(gridscope_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  if(NOT sources)
    set(sources ${PROJECT_SOURCE_DIR}/app/core/error.h)
  endif()
  add_library(gridscope_${name} STATIC ${sources})
  set_target_properties(gridscope_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(gridscope_${name} PUBLIC gridscope_options ${ARGN})
endfunction()

# A layer uses only those before it.
foreach(layer core ptx compiler sim gpu explain scene lessons capture figure render export ui window cli)
  add_subdirectory(${layer})
endforeach()

add_executable(gridscope main.cpp)
target_link_libraries(gridscope PRIVATE gridscope_cli)
