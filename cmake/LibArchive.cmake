# From source, libarchive is built with only the formats that we read. Its own build would link whatever the machine
# has, and cannot be told of libraries that are not built yet.
if(INFERDIAG_SYSTEM_LIBRARIES AND NOT TARGET LibArchive::LibArchive)
  find_package(LibArchive 3.4.1 QUIET)
endif()
if(TARGET LibArchive::LibArchive)
  return()
endif()

# Takes a name, the folder of its headers, and patterns of sources in that folder.
function(inferdiag_c_library name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB sources ${ARGN})
  add_library(inferdiag_${name} STATIC ${sources})
  target_include_directories(inferdiag_${name} SYSTEM PUBLIC ${folder})
endfunction()

inferdiag_fetch(bzip2 libarchive/bzip2 bzip2-1.0.8)
inferdiag_c_library(bzip2 ${fetched} blocksort.c bzlib.c *compress.c *table.c huffman.c)

inferdiag_fetch(zstd facebook/zstd v1.5.4)
inferdiag_c_library(zstd ${fetched}/lib common/*.c decompress/*.c)
target_compile_definitions(inferdiag_zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0)

inferdiag_fetch(xz tukaani-project/xz v5.4.1)
set(lzma_sources
    check/check.c check/crc??_fast.c check/crc??_table.c check/sha256.c common/alone_decoder.c common/block_decoder.c
    common/block_header_decoder.c common/block_util.c common/common.c common/filter_common.c common/filter_decoder.c
    common/filter_flags_decoder.c common/index_hash.c common/stream_decoder.c common/stream_flags_common.c
    common/stream_flags_decoder.c common/vli_decoder.c common/vli_size.c lz/lz_decoder.c lzma/lzma*_decoder.c)
list(TRANSFORM lzma_sources PREPEND ../)
inferdiag_c_library(lzma ${fetched}/src/liblzma/api ${lzma_sources})
foreach(folder check common delta lz lzma rangecoder simple ../common)
  target_include_directories(inferdiag_lzma PRIVATE ${fetched}/src/liblzma/${folder})
endforeach()
target_compile_definitions(
  inferdiag_lzma PRIVATE HAVE_CHECK_CRC32 HAVE_CHECK_CRC64 HAVE_CHECK_SHA256 HAVE_DECODER_LZMA1 HAVE_DECODER_LZMA2
                         HAVE_INTTYPES_H HAVE_STDBOOL_H HAVE_STDINT_H)

inferdiag_fetch(libarchive libarchive/libarchive v3.8.9)
inferdiag_c_library(
  archive ${fetched}/libarchive
  archive_acl.c archive_check_magic.c archive_cryptor.c archive_entry.c archive_entry_sparse.c archive_entry_xattr.c
  archive_hmac.c archive_ppmd8.c archive_rb.c archive_read.c archive_read_add_passphrase.c archive_read_open_filename.c
  archive_read_open_memory.c archive_read_support_filter_gzip.c archive_read_support_filter_bzip2.c
  archive_read_support_filter_xz.c archive_read_support_filter_zstd.c archive_read_support_format_empty.c
  archive_read_support_format_raw.c archive_read_support_format_tar.c archive_read_support_format_zip.c
  archive_string*.c archive_time.c archive_util.c archive_version_details.c archive_virtual.c)
target_compile_definitions(inferdiag_archive PRIVATE PLATFORM_CONFIG_H="${CMAKE_CURRENT_LIST_DIR}/libarchive_config.h")
target_link_libraries(inferdiag_archive PRIVATE inferdiag_bzip2 inferdiag_lzma inferdiag_zstd ZLIB::ZLIB)
add_library(LibArchive::LibArchive ALIAS inferdiag_archive)
