sources += files(
  'fields.c',
  'gap_notices.c',
  'groups.c',
  'moment.c',
  'period_rules.c',
  'periods.c',
  'query.c',
  'selection.c',
  'selection_rounds.c',
  'subjects.c',
  'suggest.c',
)
