cmake_minimum_required(VERSION 3.16)
project(app CXX)
find_package(tir 0.1 REQUIRED)

tir_add_model(dense dense.mlir --target=opencl --save-parameters=dense.safetensors)
add_executable(app main.cc)
target_compile_features(app PRIVATE cxx_std_17)
target_link_libraries(app PRIVATE dense)
