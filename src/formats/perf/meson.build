sources += files(
  'attr.c',
  'contexts.c',
  'decode.c',
  'deferred.c',
  'header.c',
  'index.c',
  'maps.c',
  'outline.c',
  'reader.c',
  'scan.c',
  'side_records.c',
  'simpleperf.c',
)
