sources += files(
  'atrace.c',
  'systrace.c',
)
