sources += files(
  'habits.c',
  'lateness.c',
  'replay.c',
  'roles.c',
  'round.c',
  'rounds.c',
  'signs.c',
  'sites.c',
  'sleeps.c',
  'split.c',
)
