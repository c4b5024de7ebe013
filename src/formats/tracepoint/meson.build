sources += files(
  'decoder.c',
  'layout.c',
  'metadata.c',
  'state_bits.c',
)
