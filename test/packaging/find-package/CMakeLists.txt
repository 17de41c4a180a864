cmake_minimum_required(VERSION 3.21)
project(user C)

find_package(xuv ${WANTED} REQUIRED)

add_executable(shared ../hello.c)
target_link_libraries(shared PRIVATE xuv::xuv)
add_executable(static ../hello.c)
target_link_libraries(static PRIVATE xuv::static)
