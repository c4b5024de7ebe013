sources += files(
  'server.c',
)
