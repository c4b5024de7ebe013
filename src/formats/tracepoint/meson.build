sources += files(
  'addresses.c',
  'decoder.c',
  'layout.c',
  'metadata.c',
  'state_bits.c',
)
