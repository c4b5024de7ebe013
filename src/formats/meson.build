sources += files(
  'compression.c',
  'detect.c',
  'input.c',
  'open.c',
  'source.c',
  'stream.c',
  'trace.c',
  'unpack.c',
)
