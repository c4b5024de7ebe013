sources += files(
  'compression.c',
  'input.c',
  'source.c',
  'trace.c',
  'unpack.c',
)
