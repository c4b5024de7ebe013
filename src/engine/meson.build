sources += files(
  'engine.c',
  'passes.c',
)
