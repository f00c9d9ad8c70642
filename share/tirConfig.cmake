# find_package(tir) gives the library tir::runtime, and the function tir_add_model.

get_filename_component(_tir_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_program(TIR_COMPILE tir-compile HINTS "${_tir_prefix}/bin")

if(NOT TARGET tir::runtime)
  add_library(tir::runtime STATIC IMPORTED)
  set_target_properties(tir::runtime PROPERTIES
    IMPORTED_LOCATION "${_tir_prefix}/lib/libtir_runtime.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_tir_prefix}/include"
    INTERFACE_LINK_LIBRARIES "stdc++;-Wl,--push-state,--no-as-needed,-lm,--pop-state;-pthread")
endif()

# tir_add_model(NAME SOURCE [FLAG...]) makes the library NAME, whose header is NAME.h.
function(tir_add_model name source)
  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/tir_models")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${folder}/${name}.a" "${folder}/${name}.h"
    COMMAND "${TIR_COMPILE}" "${source}" ${ARGN} -o "${folder}/${name}.a"
    DEPENDS "${source}" VERBATIM)
  add_custom_target(${name}_compile DEPENDS "${folder}/${name}.a")
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_compile)
  target_include_directories(${name} INTERFACE "${folder}")
  target_link_libraries(${name} INTERFACE "${folder}/${name}.a" tir::runtime)
endfunction()
