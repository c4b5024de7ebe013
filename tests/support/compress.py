import ctypes


def zstd(data):
    library = ctypes.CDLL("libzstd.so.1")
    library.ZSTD_compress.restype = ctypes.c_size_t
    packed = ctypes.create_string_buffer(len(data) + len(data) // 128 + 512)
    sizes = ctypes.c_size_t(len(packed)), ctypes.c_size_t(len(data))
    size = library.ZSTD_compress(packed, sizes[0], bytes(data), sizes[1], 1)
    return packed.raw[:size]
