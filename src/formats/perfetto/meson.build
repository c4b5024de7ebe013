sources += files(
  'bundle.c',
  'coverage.c',
  'frame_timeline.c',
  'index.c',
  'interned.c',
  'metadata.c',
  'packet.c',
  'reader.c',
  'samples.c',
  'schema.c',
  'track_events.c',
  'writer.c',
)
