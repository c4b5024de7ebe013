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
)

if archive.found()
  sources += files('unpack.c')
else
  sources += files('unpack_none.c')
endif
