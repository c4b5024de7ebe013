scripts = files(
  'src/chart.ts',
  'src/dom.ts',
  'src/file-events.ts',
  'src/file-source.ts',
  'src/flame-graph.ts',
  'src/flame-main.ts',
  'src/flame-tree.ts',
  'src/gestures.ts',
  'src/hover.ts',
  'src/keys.ts',
  'src/layout.ts',
  'src/track-types.ts',
  'src/main.ts',
  'src/model.ts',
  'src/paint-track.ts',
  'src/paint-marks.ts',
  'src/paint-rows.ts',
  'src/paint-strips.ts',
  'src/palette.ts',
  'src/pieces.ts',
  'src/range-panel.ts',
  'src/raster.ts',
  'src/row-labels.ts',
  'src/rows.ts',
  'src/scene.ts',
  'src/server-source.ts',
  'src/side-panel.ts',
  'src/source.ts',
  'src/spikes.ts',
  'src/state.ts',
  'src/timechart.ts',
  'src/toolbar.ts',
  'src/units.ts',
)

page = []
foreach name, parts : {
  'page': ['src/main.ts', 'index.html', 'style.css'],
  'flame': ['src/flame-main.ts', 'flame.html', 'flame.css'],
}
  script = custom_target(name + '-script', input: parts[0], output: name + '.js',
                         depend_files: scripts,
                         command: [find_program('esbuild'), '@INPUT@', '--bundle', '--minify',
                                   '--target=es2022', '--log-level=warning', '--outfile=@OUTPUT@'])
  page += custom_target(name, input: [parts[1], parts[2], script], output: name + '.c',
                        command: [find_program('../tools/embed_page.py'), name, '@INPUT@'],
                        capture: true)
endforeach
