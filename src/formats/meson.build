sources += files(
  'arrival.c',
  'compression.c',
  'detect.c',
  'input.c',
  'merging_reader.c',
  'open.c',
  'run_reader.c',
  'source.c',
  'stream.c',
  'trace.c',
  'unpack.c',
)
