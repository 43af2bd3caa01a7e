# The shared libarchive needs libxml2 and ICU, for a format that quern does not read, and they would double a wheel's
# size. So the static one takes its place, where that can go into a shared library.
find_library(STATIC_ARCHIVE libarchive.a)
set(libraries ${STATIC_ARCHIVE} ${NETTLE} ${ZLIB_LIBRARIES})
foreach(name acl.so.1 lzma.so.5 zstd.so.1 lz4.so.1 bz2.so.1.0)
  find_library(ARCHIVE_NEEDS_${name} lib${name})
  list(APPEND libraries ${ARCHIVE_NEEDS_${name}})
endforeach()
if(NOT libraries MATCHES NOTFOUND)
  try_compile(fits ${PROJECT_BINARY_DIR}/lean SOURCES ${CMAKE_CURRENT_LIST_DIR}/asmjit_stderr.cpp
              COMPILE_DEFINITIONS -fPIC LINK_LIBRARIES ${libraries}
              LINK_OPTIONS -shared -Wl,--no-undefined,--exclude-libs,ALL,--wrap=stderr -uarchive_write_add_filter
                           -uarchive_read_support_format_7zip -uarchive_read_support_format_zip_streamable
                           -uarchive_read_support_format_tar -uarchive_read_support_filter_all)
  if(fits)
    set(ARCHIVE ${libraries})
  endif()
endif()
