sources += files(
  'attr.c',
  'contexts.c',
  'decode.c',
  'header.c',
  'index.c',
  'maps.c',
  'reader.c',
  'scan.c',
  'side_records.c',
  'simpleperf.c',
)
