sources += files(
  'compile.c',
  'ctf2.c',
  'index.c',
  'interpreter.c',
  'packet.c',
  'plan.c',
  'reader.c',
  'record.c',
  'schema.c',
  'tsdl.c',
  'tsdl_lexer.c',
  'tsdl_types.c',
)
