set(INFERDIAG_SANITIZE "" CACHE STRING "What to give -fsanitize, such as address,undefined or thread")

if(INFERDIAG_SANITIZE)
  add_compile_options(-fsanitize=${INFERDIAG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${INFERDIAG_SANITIZE})
  # The library needs the C++ half of the sanitizers' runtime in a C program too.
  set(CMAKE_C_LINK_EXECUTABLE ${CMAKE_CXX_LINK_EXECUTABLE})
endif()
if(INFERDIAG_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
