sources += files(
  'decoder.c',
  'layout.c',
  'metadata.c',
  'state_bits.c',
  'symbols.c',
)
